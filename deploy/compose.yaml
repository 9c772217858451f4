name: pagehound

x-pagehound: &pagehound
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 60s
  environment: &store
    PAGEHOUND_STORE: postgresql://pagehound@db/pagehound
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
  volumes:
    - files:/data
  # Saved files belong to a host name. These containers share the volume, so they share the name.
  hostname: pagehound
  depends_on:
    db:
      condition: service_healthy

services:
  db:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: pagehound
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - db:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=pagehound]
      interval: 5s

  web:
    <<: *pagehound
    environment:
      <<: *store
      PAGEHOUND_TOKEN: ${PAGEHOUND_TOKEN:?set it in deploy/.env}
    ports:
      - 127.0.0.1:8642:8642

  worker:
    <<: *pagehound
    command: [worker]
    deploy:
      replicas: 2

volumes:
  db:
  files:
