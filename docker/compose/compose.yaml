# An agent whose only way out is the proxy. docs/containers.md has the three commands that start it.
name: sallyport

services:
  proxy:
    image: sallyport
    build: { context: ../.., dockerfile: docker/Dockerfile }
    command: [serve]
    environment:
      - ANTHROPIC_API_KEY
    volumes:
      - ./config:/etc/sallyport:ro
      - state:/var/lib/sallyport
      - public:/var/lib/sallyport/public
    networks: [agents, outside]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    # Longer than the ten seconds that the proxy gives open streams.
    stop_grace_period: 15s
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/readyz"]
      interval: 2s
      retries: 15

  agent:
    # Put your agent's image and command here.
    image: node:26
    command: [bash]
    user: "1000:1000"
    env_file:
      # Not required, so that the command which writes it can run first.
      - { path: agent.env, required: false }
    volumes:
      - public:/run/sallyport:ro
    networks: [agents]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    depends_on:
      proxy: { condition: service_healthy }

networks:
  agents:
    internal: true
    driver_opts:
      # Without this the host itself has an address on an internal network. It needs Docker Engine 28.
      com.docker.network.bridge.gateway_mode_ipv4: isolated
    ipam:
      config:
        - subnet: 172.30.99.0/24
  outside: {}

volumes:
  state: {}
  public: {}
