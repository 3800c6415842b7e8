# Needs SHOAL_API_KEY and POSTGRES_PASSWORD, in the environment or in .env. See docs/operating.md.
name: shoal

x-environment: &environment
  SHOAL_DATABASE_URL: postgresql://shoal@postgres/shoal
  # Apart from the URL, the password may hold any character.
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to a secret of your own}
  SHOAL_BROKER_URL: redis://redis:6379/0

x-shoal: &shoal
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  environment: *environment
  volumes:
    - encoders:/home/shoal/.cache
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  api:
    <<: *shoal
    command: [serve, --host, 0.0.0.0]
    environment:
      <<: *environment
      SHOAL_API_KEY: ${SHOAL_API_KEY:?Set SHOAL_API_KEY to a secret of your own}
      SHOAL_ALLOWED_HOSTS: ${SHOAL_ALLOWED_HOSTS:-}
      SHOAL_ENCODERS: ${SHOAL_ENCODERS:-}
    ports:
      - ${SHOAL_PUBLISH:-127.0.0.1:8000}:8000

  worker:
    <<: *shoal
    command: [worker, --queues, "${SHOAL_QUEUES:-cpu,gpu}"]

  gpu-worker:
    <<: *shoal
    profiles: [gpu]
    build:
      context: .
      args:
        TORCH_INDEX: ""
    command: [worker, --queues, gpu]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: shoal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to a secret of your own}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image's first start runs a passing server on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, shoal]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds only wake-up messages, which the sweeper sends again.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  postgres:
  encoders:
