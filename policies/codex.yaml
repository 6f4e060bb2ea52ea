# Codex with an API key: it can talk to the model. It cannot upload files, fetch plugins or update itself, and neither
# it nor the commands that it runs can reach any other host.
#
#   sallyport run --policy codex.yaml -- codex exec "..."
#
# Give it the key through these lines in ~/.config/sallyport/sallyport.toml. `--provider openai` works too, but that
# profile opens the whole API to every program.
#
#   [providers.openai]
#   key = "CODEX_API_KEY"
#   endpoints = ["api.openai.com"]
#   require_credential = true
#
# Tested against local stand-ins, not the real service. `codex exec` of version 0.177 gets its answer; its calls to
# chatgpt.com and GitHub are refused. When another mode or version needs more, `sallyport learn` finds it.
version: 1

network_policies:
  codex:
    endpoints:
      - host: api.openai.com
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: { method: POST, path: /v1/responses }
          - allow: { method: GET, path: /v1/responses } # the same API over a WebSocket, which Codex tries first
          - allow: { method: POST, path: /v1/responses/compact }
          - allow: { method: GET, path: /v1/models }

      # To sign in with ChatGPT instead. The agent then holds the real token.
      # - host: chatgpt.com
      #   port: 443
      #   protocol: rest
      #   enforcement: enforce
      #   rules:
      #     - allow: { method: GET, path: /backend-api/codex/models }
      #     - allow: { method: GET, path: /backend-api/codex/responses }
      #     - allow: { method: POST, path: /backend-api/codex/responses }
      #     - allow: { method: POST, path: /backend-api/codex/responses/compact }
      # - host: auth.openai.com
      #   port: 443
      #   protocol: rest
      #   enforcement: enforce
      #   rules:
      #     - allow: { method: POST, path: /oauth/token }

    # Whatever Codex starts has the same access. From npm, `codex` is a script that starts a native program,
    # and it is that program which is listed here, not Node.
    binaries:
      - path: "**/node_modules/@openai/codex*/vendor/**/codex"
      - path: /usr/local/bin/codex
      - path: /usr/bin/codex
