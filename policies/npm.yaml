# `npm install` and `npm ci` from one registry, with no way to publish or log in.
# Replace the host with that of `npm config get registry`.
#
# Tested with real npm against a local stand-in registry.
version: 1

network_policies:
  npm:
    endpoints:
      - host: npm.registry.example
        port: 443
        protocol: rest
        enforcement: enforce
        allow_encoded_slash: true # a scoped package is asked for as /@scope%2fname
        rules:
          - allow: { method: GET, path: "/**" }
          # `npm audit`, which an install runs too, posts the names and versions that you depend on.
          # Remove this and pass --no-audit to keep them to yourself.
          - allow: { method: POST, path: "/**/-/npm/v1/security/advisories/bulk" }

    # npm is a script, so its program is Node, and every other Node script and install hook has the same access.
    # The output of `readlink -f "$(command -v node)"` is tighter.
    binaries:
      - path: "**/bin/node"
