# Claude Code with an API key: it can talk to the model and read its own settings. It cannot upload files, send
# telemetry or update itself, and neither it nor the commands that it runs can reach any other host.
#
#   sallyport run --policy claude-code.yaml -- claude
#
# Give it the key through these lines in ~/.config/sallyport/sallyport.toml. `--provider anthropic` works too, but that
# profile opens the whole API to every program.
#
#   [providers.anthropic]
#   key = "ANTHROPIC_API_KEY"
#   header = ["x-api-key", "authorization"]
#   endpoints = ["api.anthropic.com"]
#   require_credential = true
#   allow_anonymous = true
#
# Tested against local stand-ins, not the real service. `claude -p` of version 2.1 gets its answer; its telemetry and
# feature flags are refused. When another mode or version needs more, `sallyport learn` finds it.
version: 1

network_policies:
  claude_code:
    endpoints:
      - host: api.anthropic.com
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: { method: POST, path: /v1/messages }
          - allow: { method: POST, path: /v1/messages/count_tokens }
          # Read at start-up. The settings and limits are those that your organisation manages.
          - allow: { method: GET, path: /api/hello }
          - allow: { method: GET, path: /api/claude_cli/bootstrap }
          - allow: { method: GET, path: /api/claude_code/settings }
          - allow: { method: GET, path: /api/claude_code/policy_limits }
      - host: platform.claude.com
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: { method: GET, path: /v1/oauth/hello }
          # To sign in with a subscription instead. The agent then holds the real token.
          # - allow: { method: POST, path: /v1/oauth/token }

    # Whatever Claude Code starts has the same access. These patterns fit the usual installations;
    # the output of `readlink -f "$(command -v claude)"` is tighter.
    binaries:
      - path: "**/.local/share/claude/versions/*" # the native installer
      - path: "**/node_modules/@anthropic-ai/claude-code*/**" # npm
      - path: /usr/local/bin/claude
      - path: /usr/bin/claude
