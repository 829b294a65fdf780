# n8n in queue mode: one main process and two workers. `docker compose config` accepts this file; it
# has not been run. The same layout is tested without containers.
#
# Replace each "change-me" below, or set its variable. Then install the tarball that `npm pack` made:
#   export COMPOSE_FILE=docker-compose.queue.yml
#   docker compose up -d
#   docker compose cp ../n8n-nodes-mcp-toolkit-0.2.0.tgz n8n:/tmp/toolkit.tgz
#   docker compose exec -T n8n sh -s /tmp/toolkit.tgz < ../scripts/add-to-n8n.sh
#   docker compose restart n8n worker
#
# Workers start Command Line servers for executions; the main process starts them for the editor's
# lists and credential tests. So both need the same programs and folders.
x-n8n: &n8n
  image: n8nio/n8n:2.41.1
  restart: unless-stopped
  environment:
    EXECUTIONS_MODE: queue
    OFFLOAD_MANUAL_EXECUTIONS_TO_WORKERS: 'true'
    N8N_ENCRYPTION_KEY: ${N8N_ENCRYPTION_KEY:-change-me}
    QUEUE_BULL_REDIS_HOST: redis
    DB_TYPE: postgresdb
    DB_POSTGRESDB_HOST: postgres
    DB_POSTGRESDB_USER: n8n
    DB_POSTGRESDB_PASSWORD: ${POSTGRES_PASSWORD:-change-me}
    # n8n 3 loads no package from outside its own catalogue without this.
    N8N_UNVERIFIED_PACKAGES_ENABLED: 'true'
    # Some servers' OAuth sign-in needs this hook. n8n does not start if the file is missing.
    EXTERNAL_HOOK_FILES: /opt/mcp-toolkit/oauthRegistration.js
    # Enter a server's key in its credential. To start no server that is not confined (Linux 6.12):
    # N8N_NODES_MCP_MAX_ACCESS: protected
  volumes:
    # One volume, so that the workers find the package that the main process has.
    - n8n_data:/home/node/.n8n
    # From the checkout, as n8n first starts before the package is installed.
    - type: bind
      source: ../hooks/oauthRegistration.js
      target: /opt/mcp-toolkit/oauthRegistration.js
      read_only: true
      bind: { create_host_path: false }

services:
  n8n:
    <<: *n8n
    ports:
      - '127.0.0.1:5678:5678'
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }
    healthcheck:
      test: wget -q -O /dev/null http://127.0.0.1:5678/healthz/readiness
      interval: 5s
      retries: 60

  worker:
    <<: *n8n
    command: worker
    deploy:
      replicas: 2
    # Longer than the 30 seconds that n8n gives running executions to finish.
    stop_grace_period: 45s
    depends_on:
      n8n: { condition: service_healthy }

  redis:
    image: redis:8
    restart: unless-stopped

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: n8n
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-change-me}
    volumes:
      - postgres_data:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U n8n
      interval: 5s
      retries: 20

volumes:
  n8n_data:
  postgres_data:
