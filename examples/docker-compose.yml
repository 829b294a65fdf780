# n8n, ready for this package. `docker compose config` accepts this file; it has not been run.
#
# To install the tarball that `npm pack` made:
#   docker compose up -d
#   docker compose cp ../n8n-nodes-mcp-toolkit-0.2.0.tgz n8n:/tmp/toolkit.tgz
#   docker compose exec -T n8n sh -s /tmp/toolkit.tgz < ../scripts/add-to-n8n.sh
#   docker compose restart n8n
services:
  n8n:
    image: n8nio/n8n:2.41.1
    restart: unless-stopped
    ports:
      - '127.0.0.1:5678:5678'
    environment:
      # Before n8n 1.85, an agent cannot use a community node without this. Later versions ignore it.
      N8N_COMMUNITY_PACKAGES_ALLOW_TOOL_USAGE: 'true'
      # n8n 3 loads no package from outside its own catalogue without this.
      N8N_UNVERIFIED_PACKAGES_ENABLED: 'true'
      # Some servers' OAuth sign-in needs this hook. n8n does not start if the file is missing.
      EXTERNAL_HOOK_FILES: /opt/mcp-toolkit/oauthRegistration.js
      # Enter a server's key in its credential. To start no server that is not confined (Linux 6.12):
      # N8N_NODES_MCP_MAX_ACCESS: protected
    volumes:
      - n8n_data:/home/node/.n8n
      # From the checkout, as n8n first starts before the package is installed.
      - type: bind
        source: ../hooks/oauthRegistration.js
        target: /opt/mcp-toolkit/oauthRegistration.js
        read_only: true
        bind: { create_host_path: false }

volumes:
  n8n_data:
