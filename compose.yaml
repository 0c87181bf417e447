# docker compose run --rm roost init
# docker compose up -d
services:
  roost:
    build: .
    image: roost
    restart: unless-stopped
    init: true
    volumes:
      - home:/data
    # Commands run in a sandbox that needs no privilege.
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    pids_limit: 4096
    stop_grace_period: 30s
    # For the console, the API and webhooks, also set gateway.listen to 0.0.0.0:18800.
    ports:
      - 127.0.0.1:18800:18800
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:18800/healthz"]

volumes:
  home:
