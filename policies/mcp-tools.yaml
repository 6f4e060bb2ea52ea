# One MCP server, of which the agent may call only the tools named here. Fill in the host, the path and the tools.
#
# The agent still sees every tool in the server's list, and is refused when it calls another. Arguments are not checked.
#
# Tested with the official TypeScript client against a local stand-in server.
version: 1

network_policies:
  mcp:
    endpoints:
      - host: mcp.example
        port: 443
        path: /mcp
        protocol: mcp
        enforcement: enforce
        mcp:
          versions: ["2025-06-18", "2025-11-25"]
        rules:
          # Nothing is implicit: a client needs these to connect and to learn what there is.
          - allow: { method: initialize }
          - allow: { method: notifications/initialized }
          - allow: { method: notifications/cancelled }
          - allow: { method: ping }
          - allow: { method: tools/list }
          - allow:
              method: tools/call
              tool: { any: [search_issues, get_issue] }
    binaries:
      - path: "/**" # every program; name your agent here to keep the others out
