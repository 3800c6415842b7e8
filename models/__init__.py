import os

# OpenMP's threads spin while they wait, which makes torch twenty times slower when anything else uses a core.
# The setting is read once, when torch or scikit-learn is first imported.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
# ONNX Runtime would otherwise keep a device id and report its use.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
