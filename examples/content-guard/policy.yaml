version: 1

network_middlewares:
  stop-codenames:
    middleware: content-guard-example
    order: 10
    config:
      mode: deny
      terms: [project-nightjar]
    endpoints:
      include: [notes.example]
  hide-internals:
    middleware: content-guard-example
    order: 20
    config:
      terms: [prototype-secret, internal-only]
      replacement: "[FILTERED]"
    endpoints:
      include: [notes.example]

network_policies:
  notes:
    endpoints:
      - host: notes.example
        port: 8080
        protocol: rest
        access: read-write
    binaries:
      - path: /**
