# git and gh can read GitHub and change nothing there: clone, fetch, REST reads and GraphQL queries.
#
# To limit them to one owner's repositories, write its name in place of the first `*` in each path, narrow the REST
# endpoint to rules such as `{ method: GET, path: "/repos/OWNER/**" }`, and remove GraphQL, which has no paths.
#
# Tested with real git against local stand-ins, not the real service.
version: 1

network_policies:
  git:
    endpoints:
      - host: github.com
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          # A push starts with the same request for git-receive-pack, so it fails before any data is sent.
          - allow: { method: GET, path: "/*/*/info/refs", query: { service: git-upload-pack } }
          - allow: { method: POST, path: "/*/*/git-upload-pack" }
    binaries:
      - path: /usr/bin/git
      - path: /usr/local/bin/git

  github_api:
    endpoints:
      - host: api.github.com
        port: 443
        protocol: rest
        enforcement: enforce
        access: read-only
        allow_encoded_slash: true # branch and file names
      # gh sends its queries as POST. Mutations go to the same path, and are told apart by their body.
      - host: api.github.com
        port: 443
        path: /graphql
        protocol: graphql
        enforcement: enforce
        access: read-only
    binaries:
      - path: /usr/bin/gh
      - path: /usr/local/bin/gh
