id: openai
display_name: OpenAI
description: The OpenAI API with an API key, or Codex with a ChatGPT subscription token
category: inference
require_credential: true

credentials:
  - name: api_key
    env_vars: [OPENAI_API_KEY]
    auth_style: bearer
    header_name: authorization
    endpoints: [api.openai.com]
  - name: codex_api_key
    env_vars: [CODEX_API_KEY]
    auth_style: bearer
    header_name: authorization
    endpoints: [api.openai.com]
  - name: subscription_token
    description: The access token of a ChatGPT sign-in
    env_vars: [CODEX_AUTH_ACCESS_TOKEN]
    auth_style: bearer
    header_name: authorization
    endpoints: [chatgpt.com/backend-api/codex/**]

endpoints:
  - host: api.openai.com
    port: 443
    protocol: rest
    access: full
    # These answer with new secrets.
    deny_rules:
      - { method: POST, path: "/v1/organization/**" }
      - { method: POST, path: "/v1/realtime/*sessions" }
      - { method: POST, path: "/v1/realtime/**/client_secrets" }
  - host: chatgpt.com
    port: 443
    protocol: rest
    rules:
      - allow: { method: GET, path: "/backend-api/codex/**" }
      - allow: { method: POST, path: "/backend-api/codex/**" }

binaries: ["/**"]
