# Two nodes on PostgreSQL. docs/nodes.md explains it.
#
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 16)" > deploy/.env
#   docker compose -f deploy/compose.yaml up -d
#   docker compose -f deploy/compose.yaml exec node-1 roost console   # prints the link to the set-up
name: roost-nodes

x-environment: &environment
  # This network does not leave the machine. For a database elsewhere, use sslmode=verify-full.
  ROOST_STORE_URL: postgres://roost@postgres/roost?sslmode=disable
  PGPASSWORD: ${POSTGRES_PASSWORD:?put a password in deploy/.env}

x-node: &node
  build: ..
  restart: unless-stopped
  init: true
  depends_on:
    postgres: {condition: service_healthy}
  volumes:
    - home:/data
    # A backup copies the store here first, so it is on disk and not in memory.
    - /tmp
  # Commands run in a sandbox that needs no privilege.
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  pids_limit: 4096
  stop_grace_period: 30s
  healthcheck:
    test: [CMD-SHELL, 'wget -q -O /dev/null "http://127.0.0.1:$${ROOST_LISTEN##*:}/readyz"']
    interval: 5s

# Each node serves the console, the API and webhooks, for this machine only.
services:
  node-1:
    <<: *node
    hostname: node-1
    environment: {<<: *environment, ROOST_LISTEN: "0.0.0.0:18800"}
    ports: ["127.0.0.1:18800:18800"]

  node-2:
    <<: *node
    hostname: node-2
    environment: {<<: *environment, ROOST_LISTEN: "0.0.0.0:18801"}
    ports: ["127.0.0.1:18801:18801"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: roost
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put a password in deploy/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while the image makes the database, a server that is about to stop answers on the socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, roost]
      interval: 2s
      start_period: 1m

volumes:
  home:
  database:
