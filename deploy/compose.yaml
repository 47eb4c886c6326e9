# Three nodes behind one address: the link service, or a gateway. docs/guides/install.md says how to start them.
name: weir

x-node: &node
  build: {context: .., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  stop_grace_period: 30s
  mem_limit: 1g
  ulimits: {nofile: 65536} # --max-connections follows this.
  environment:
    WEIR_POLICY: /etc/weir/policy.yaml
    WEIR_PUBLIC_URL: ${WEIR_PUBLIC_URL:-http://localhost:8080}
    WEIR_REDIS: redis://redis
    WEIR_DATABASE: postgresql://weir:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/weir
    WEIR_ADMIN_TOKEN: ${WEIR_ADMIN_TOKEN:?set it in deploy/.env}
    WEIR_LOG_KEY: ${WEIR_LOG_KEY:?set it in deploy/.env}
  # Further settings, such as WEIR_UPSTREAM, and the secrets that the policy's routes name.
  env_file: [{path: weir.env, required: false}]
  volumes:
    # The folder is mounted, since a mounted file goes stale when an editor replaces it.
    - ./config:/etc/weir:ro
    # A node that stops while PostgreSQL is down leaves its usage records here for the next start.
    - data:/var/lib/weir
  depends_on:
    redis: {condition: service_healthy}
    postgres: {condition: service_healthy}

services:
  weir-1:
    <<: *node
    ports: ["127.0.0.1:8081:8081"]
  weir-2: *node
  weir-3: *node

  nginx:
    image: nginx:1.28-alpine
    restart: unless-stopped
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./config/nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    networks:
      default: {ipv4_address: 172.29.80.2} # The policy trusts this address.
    depends_on:
      weir-1: {condition: service_healthy, restart: true}
      weir-2: {condition: service_healthy, restart: true}
      weir-3: {condition: service_healthy, restart: true}

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes: ["redis:/data"]
    healthcheck: {test: [CMD, redis-cli, ping], interval: 2s, retries: 30}

  postgres:
    image: postgres:15-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: weir
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    # Over TCP, which is closed while the image is still making the database.
    healthcheck: {test: [CMD, pg_isready, -h, 127.0.0.1, -U, weir], interval: 2s, retries: 30}

networks:
  default:
    ipam:
      config: [{subnet: 172.29.80.0/24, ip_range: 172.29.80.128/25}]

volumes:
  data:
  redis:
  postgres:
