# The server stack. `make up` deploys it; for Portainer, `deploy/bootstrap` prints the variables.
# It names no file beside it, so it works without a checkout. docs/operate/server.md is the manual.
name: memvault

x-service: &service
  user: ${STACK_USER:?run deploy/bootstrap}
  labels:
    memvault.volume: ${STACK_VOLUME:?run deploy/bootstrap}
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  pids_limit: 1024
  ulimits:
    core: 0 # A dump would put memory's plain text outside the volume.
  logging:
    driver: json-file
    options: { max-size: 10m, max-file: "3" }

x-ours: &ours
  <<: *service
  image: ${STACK_IMAGE:?run deploy/bootstrap}
  pull_policy: never
  read_only: true
  tmpfs: ["/tmp:size=512m,mode=1777"]

x-patient: &patient
  interval: 10s # Docker starts a process for each check, and eight of those add up.
  timeout: 10s
  retries: 3
  start_period: 5m

# Bash asks, since starting Python every few seconds in each container would keep a core busy.
# Hindsight's image has no curl.
x-ready: &ready
  <<: *patient
  test:
    - CMD
    - bash
    - -c
    - exec 3<>/dev/tcp/127.0.0.1/$$READY_PORT && printf 'GET %s HTTP/1.0\r\nHost:localhost\r\n\r\n' $${READY_PATH:-/ready} >&3 && read -r _ status _ <&3 && cat <&3 && [[ $$status == 200 ]]

# A locked volume lacks these folders. Docker then refuses to start, and makes no empty ones in their place.
x-existing: &existing
  type: bind
  bind: { create_host_path: false }
x-home: &home { <<: *existing, source: "${STACK_VOLUME}/home", target: /vault }
x-backups: &backups { <<: *existing, source: "${STACK_BACKUPS:?run deploy/bootstrap}", target: /backups }
x-models: &models { <<: *existing, source: "${STACK_MODELS:?run deploy/bootstrap}", target: /models, read_only: true }
# PostgreSQL and PyTorch need a name for the user that they run as.
x-passwd: &passwd { <<: *existing, source: "${STACK_VOLUME}/passwd", target: /etc/passwd, read_only: true }
# Celery takes a group without a name for root's.
x-group: &group { <<: *existing, source: "${STACK_VOLUME}/group", target: /etc/group, read_only: true }

# One Codex login for all who call the provider. They renew it in turn, under a lock in this folder.
x-codex: &codex { <<: *existing, source: "${STACK_VOLUME}/codex", target: /codex }

# Only with a provider does any service have a way out. Compose refuses a name that is no provider's.
x-edge: &edge provider-${STACK_PROVIDER:-none}

x-jobs: &jobs
  CODEX_HOME: /codex
  MEMVAULT_PROVIDER__API_KEY_FILE: /run/secrets/provider-key
  MEMVAULT_PROVIDER__KIND: ${STACK_PROVIDER:-none}
  MEMVAULT_PROVIDER__MODEL: ${STACK_PROVIDER_MODEL:-}
  MEMVAULT_PROVIDER__REASONING: ${STACK_PROVIDER_REASONING:-}
  MEMVAULT_PROVIDER__URL: ${STACK_PROVIDER_URL:-}
  MEMVAULT_WORKERS__BROKER_URL: redis://redis:6379/0
  MEMVAULT_WORKERS__BROKER_PASSWORD_FILE: /run/secrets/redis-password

services:
  # It waits for no other service: recall works without them, and they catch up from the ledger.
  api:
    <<: *ours
    command: [memvault, serve, --host, 0.0.0.0, --port, "8765"]
    environment:
      <<: *jobs
      READY_PORT: 8765
      MEMVAULT_HOME: /vault
      MEMVAULT_ALLOWED_HOSTS: '["api"]'
      MEMVAULT_GRAPH__URL: http://graphd:8787
      MEMVAULT_GRAPH__TOKEN_FILE: /run/secrets/graphd-token
      MEMVAULT_HINDSIGHT__URL: http://hindsight:8888
      MEMVAULT_HINDSIGHT__API_KEY_FILE: /run/secrets/hindsight-key
    secrets: [redis-password, graphd-token, hindsight-key, provider-key]
    volumes: [*home, *backups, *models, *codex, *passwd]
    ports: ["127.0.0.1:${STACK_API_PORT:-8765}:8765"]
    networks: [inside, *edge]
    healthcheck: *ready
    mem_limit: 3g
    memswap_limit: 3g

  web:
    <<: *ours
    command: [python, -m, memvault_web, --host, 0.0.0.0, --port, "4310"]
    environment:
      READY_PORT: 4310
      MEMVAULT_URL: http://api:8765
      MEMVAULT_ALLOWED_HOSTS: '["web"]'
    volumes: [*passwd] # So that it, too, waits for the volume.
    ports: ["127.0.0.1:${STACK_WEB_PORT:-4310}:4310"]
    networks: [inside, provider-none]
    depends_on:
      api: { condition: service_started }
    healthcheck: *ready
    mem_limit: 1g
    memswap_limit: 1g

  worker:
    <<: *ours
    command: [python, -m, memvault_worker, --host, 0.0.0.0]
    scale: ${STACK_WORKERS:-1}
    environment:
      <<: *jobs
      READY_PORT: 9101
      MEMVAULT_URL: http://api:8765
      MEMVAULT_TOKEN_FILE: /run/secrets/worker-token
    secrets: [redis-password, worker-token, provider-key]
    volumes: [*models, *codex, *passwd, *group]
    networks: [inside, *edge]
    depends_on:
      api: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck: *ready
    mem_limit: 3g
    memswap_limit: 3g

  graphd:
    <<: *ours
    command: [python, -m, memvault_graphd, --host, 0.0.0.0, --port, "8787"]
    environment:
      READY_PORT: 8787
      GRAPHD_TOKEN_FILE: /run/secrets/graphd-token
      GRAPHD_NEO4J_URL: bolt://neo4j:7687
      GRAPHD_NEO4J_PASSWORD_FILE: /run/secrets/neo4j-password
    secrets: [graphd-token, neo4j-password]
    networks: [inside]
    depends_on:
      neo4j: { condition: service_started }
    healthcheck: *ready
    mem_limit: 512m
    memswap_limit: 512m

  backup:
    <<: *ours
    command: [memvault, backup, schedule, /backups, --host, 0.0.0.0, --port, "9102"]
    environment:
      READY_PORT: 9102
      MEMVAULT_HOME: /vault
    volumes: [*home, *backups, *models]
    networks: [inside]
    depends_on:
      api: { condition: service_healthy }
    healthcheck: *ready
    mem_limit: 2g
    memswap_limit: 2g

  hindsight:
    <<: *service
    image: ${STACK_HINDSIGHT_IMAGE:-ghcr.io/vectorize-io/hindsight:1.2.0}
    # It takes keys only from its environment. Its log can quote memory, so that stays on the volume.
    command:
      - bash
      - -c
      - |
        key=$$(</run/secrets/hindsight-key)
        export HINDSIGHT_API_TENANT_API_KEY=$$key HINDSIGHT_CP_DATAPLANE_API_KEY=$$key HINDSIGHT_CP_ACCESS_KEY=$$key
        export HINDSIGHT_API_LLM_API_KEY=$$(</run/secrets/provider-key)
        [[ $$HINDSIGHT_API_LLM_PROVIDER != codex ]] || export HINDSIGHT_API_LLM_PROVIDER=openai-codex
        # Its Anthropic client adds /v1 to the address, even to one that ends so.
        url=$${HINDSIGHT_API_LLM_BASE_URL%/}
        [[ $$HINDSIGHT_API_LLM_PROVIDER != anthropic ]] || HINDSIGHT_API_LLM_BASE_URL=$${url%/v1}
        [[ $$HINDSIGHT_API_LLM_MODEL ]] || unset HINDSIGHT_API_LLM_MODEL
        [[ $$HINDSIGHT_API_LLM_BASE_URL ]] || unset HINDSIGHT_API_LLM_BASE_URL
        exec &> >(split --bytes 10M --filter 'mv /logs/hindsight.log /logs/previous.log; cat >/logs/hindsight.log' 2>/dev/null)
        exec /app/start-all.sh
    environment:
      READY_PORT: 8888
      READY_PATH: /health
      HOME: /home/hindsight
      TMPDIR: /scratch
      HINDSIGHT_API_TENANT_EXTENSION: hindsight_api.extensions.builtin.tenant:ApiKeyTenantExtension
      HINDSIGHT_API_LLM_PROVIDER: ${STACK_PROVIDER:-none}
      HINDSIGHT_API_LLM_MODEL: ${STACK_PROVIDER_MODEL:-}
      HINDSIGHT_API_LLM_BASE_URL: ${STACK_PROVIDER_URL:-}
      HINDSIGHT_API_LLM_REASONING_EFFORT: ${STACK_PROVIDER_REASONING:-}
      HINDSIGHT_API_LLM_CODEX_HOME: /codex
      HINDSIGHT_API_LLM_TRACE_MAX_CHARS: 1
      HINDSIGHT_API_SKIP_LLM_VERIFICATION: "true"
      HINDSIGHT_API_MCP_ENABLED: "false"
      HINDSIGHT_API_RERANKER_PROVIDER: rrf
      HINDSIGHT_API_LOG_LEVEL: warning
      HINDSIGHT_API_WORKER_ID: hindsight
      HF_HUB_OFFLINE: 1
      ORT_DISABLE_TELEMETRY: 1
      LITELLM_LOCAL_MODEL_COST_MAP: "True"
      FASTMCP_CHECK_FOR_UPDATES: "off"
    secrets: [hindsight-key, provider-key]
    volumes:
      - { <<: *existing, source: "${STACK_VOLUME}/hindsight/data", target: /home/hindsight/.pg0 }
      - { <<: *existing, source: "${STACK_VOLUME}/hindsight/logs", target: /logs }
      - *codex
      - *passwd
    tmpfs: ["/scratch:size=512m,mode=1777,exec"]
    shm_size: 256m
    ports: ["127.0.0.1:${STACK_CONTROL_PLANE_PORT:-9999}:9999"]
    networks: [inside, *edge]
    healthcheck: *ready
    stop_grace_period: 75s # Its start script takes up to a minute to stop PostgreSQL cleanly.
    mem_limit: 3g
    memswap_limit: 3g

  redis:
    <<: *service
    image: ${STACK_REDIS_IMAGE:-redis:7.4.6-bookworm}
    # It saves nothing by itself: jobs are rows in the vault, and a message only wakes a worker.
    command:
      - bash
      - -c
      - |
        exec redis-server - --dir /data --save '' --maxmemory 128mb <<<"requirepass $$(</run/secrets/redis-password)"
    secrets: [redis-password]
    read_only: true
    tmpfs: ["/tmp:size=16m,mode=1777"]
    volumes:
      - { <<: *existing, source: "${STACK_VOLUME}/redis/data", target: /data }
    networks: [inside]
    healthcheck:
      <<: *patient
      test: [CMD, bash, -c, "[[ $$(REDISCLI_AUTH=$$(</run/secrets/redis-password) redis-cli ping) == PONG ]]"]
    mem_limit: 256m
    memswap_limit: 256m

  neo4j:
    <<: *service
    image: ${STACK_NEO4J_IMAGE:-neo4j:5.26.19-community}
    environment:
      NEO4J_AUTH_PATH: /run/secrets/neo4j-auth
      NEO4J_server_memory_heap_initial__size: 256m
      NEO4J_server_memory_heap_max__size: 768m
      NEO4J_server_memory_pagecache_size: 256m
      NEO4J_server_http_enabled: "false"
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_db_tx__log_rotation_size: 16m
      NEO4J_db_tx__log_preallocate: "false"
      NEO4J_dbms_usage__report_enabled: "false"
    secrets: [neo4j-auth]
    volumes:
      - { <<: *existing, source: "${STACK_VOLUME}/neo4j/data", target: /data }
      - { <<: *existing, source: "${STACK_VOLUME}/neo4j/logs", target: /logs }
    tmpfs: ["/tmp:size=256m,mode=1777,exec"]
    networks: [inside]
    healthcheck:
      <<: *patient
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/7687"]
    mem_limit: 1536m
    memswap_limit: 1536m

networks:
  inside:
    internal: true
  # Docker publishes no port from an internal network. This one has ports, and still no way out.
  provider-none:
    driver_opts: { com.docker.network.bridge.enable_ip_masquerade: "false" }
  provider-anthropic: {}
  provider-codex: {}
  provider-openai: {}

secrets:
  graphd-token: { file: "${STACK_VOLUME}/secrets/graphd-token" }
  hindsight-key: { file: "${STACK_VOLUME}/secrets/hindsight-key" }
  neo4j-auth: { file: "${STACK_VOLUME}/secrets/neo4j-auth" }
  neo4j-password: { file: "${STACK_VOLUME}/secrets/neo4j-password" }
  provider-key: { file: "${STACK_VOLUME}/secrets/provider-key" }
  redis-password: { file: "${STACK_VOLUME}/secrets/redis-password" }
  worker-token: { file: "${STACK_VOLUME}/secrets/worker-token" }
