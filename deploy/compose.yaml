# From the root of the repository: docker compose -f deploy/compose.yaml up -d
name: foyer

services:
  foyer:
    build: { context: .., dockerfile: deploy/Dockerfile }
    restart: unless-stopped
    init: true
    # Reachable only by a proxy on this machine. Its requests come from the network's gateway, so
    # foyer.yaml needs that IP address in trustedProxies. Docker's default range: [172.16.0.0/12]
    ports: ['127.0.0.1:3000:3000']
    # Secrets, such as FOYER_SECRET and DATABASE_URL.
    env_file: [{ path: ../.env, required: false }]
    volumes:
      - data:/data
      # Add a line like this for each file that foyer.yaml names.
      - ../foyer.yaml:/config/foyer.yaml:ro
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ['no-new-privileges:true']

volumes:
  data:
