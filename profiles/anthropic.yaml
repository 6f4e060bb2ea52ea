id: anthropic
display_name: Anthropic
description: The Claude API, with an API key or a subscription token
category: inference
require_credential: true
# Clients check that the API is reachable before they sign in.
allow_anonymous: true

credentials:
  - name: api_key
    env_vars: [ANTHROPIC_API_KEY]
    auth_style: header
    header_name: x-api-key
    # Newer SDKs send the key as a bearer token.
    other_headers: [authorization]
  - name: subscription_token
    description: The token that `claude setup-token` prints
    env_vars: [CLAUDE_CODE_OAUTH_TOKEN]
    auth_style: bearer
    header_name: authorization
    # Some clients tell a subscription token from an API key by how it starts.
    placeholder_prefix: sk-ant-oat01-
  - name: auth_token
    env_vars: [ANTHROPIC_AUTH_TOKEN]
    auth_style: bearer
    header_name: authorization

endpoints:
  - host: api.anthropic.com
    port: 443
    protocol: rest
    access: full
    # These answer with new secrets.
    deny_rules:
      - { method: "*", path: "/v1/oauth/**" }
      - { method: "*", path: "/api/oauth/claude_cli/create_api_key" }

binaries: ["/**"]
