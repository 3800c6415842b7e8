FROM python:3.12-slim

# Empty takes the default torch, which on Linux is the CUDA build.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore
RUN pip install ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} "torch>=2.13"

COPY . /source
RUN pip install /source && rm -r /source \
    && useradd --create-home --uid 10001 shoal \
    && install -d -o shoal -m 700 /data /home/shoal/.cache

# By number, which Kubernetes can tell is not root.
USER 10001
ENV SHOAL_DATA_DIR=/data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=30s CMD ["shoal", "health"]
ENTRYPOINT ["shoal"]
CMD ["serve", "--host", "0.0.0.0"]
