# Two replicas on PostgreSQL, behind a load balancer. See docs/install.md.
name: argfence

x-replica: &replica
  build: ../..
  command:
    - serve
    - --listen=0.0.0.0:8787
    - --policy=/policy/argfence.yaml
    - --upstream=${UPSTREAM:-}
    - --log-format=json
  environment:
    ARGFENCE_TOKEN: ${ARGFENCE_TOKEN:?put it in .env}
    ARGFENCE_STORE: postgres://argfence@postgres:5432/argfence
    PGPASSWORD: ${POSTGRES_PASSWORD:?put it in .env}
  volumes:
    - ./policy:/policy:ro # the folder, so that a renamed file is seen
  depends_on:
    postgres: {condition: service_healthy}
  read_only: true
  cap_drop: [ALL]
  stop_grace_period: 30s # open requests get 25
  restart: unless-stopped

services:
  replica-a: *replica
  replica-b: *replica

  balancer:
    image: haproxy:lts-alpine
    ports:
      - 127.0.0.1:8787:8787 # plain HTTP: add TLS before you publish it further
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    depends_on:
      replica-a: {condition: service_healthy}
      replica-b: {condition: service_healthy}
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: argfence
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in .env}
    volumes:
      - record:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=argfence]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  record:
