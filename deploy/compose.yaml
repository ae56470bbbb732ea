# Put POSTGRES_PASSWORD and any settings in deploy/.env. The first key is in `docker compose logs api`.
x-glacis: &glacis
  build: { context: .., dockerfile: deploy/Dockerfile }
  env_file:
    - { path: .env, required: false }
  environment:
    DATABASE_URL: postgres://glacis@database/glacis
    # Apart from the address, where some characters would need encoding.
    PGPASSWORD: ${POSTGRES_PASSWORD:?}
    GLACIS_HOST: 0.0.0.0
    GLACIS_PORT: '4000'
    # These two may come from the shell instead.
    GLACIS_ADMIN_KEY:
    GLACIS_SECRET_KEY:
  depends_on:
    database: { condition: service_healthy }
  restart: unless-stopped
  stop_grace_period: 20s

services:
  api:
    <<: *glacis
    command: [serve, --no-jobs]
    ports: ['127.0.0.1:4000:4000']
  worker:
    <<: *glacis
    command: [worker]
  database:
    image: postgres:15
    environment:
      POSTGRES_USER: glacis
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, glacis]
      interval: 5s
    volumes: ['database:/var/lib/postgresql/data']
    restart: unless-stopped

volumes:
  database:
