# The provider in sallyport.toml adds the Claude API to this. A change is picked up without a restart.
version: 1

network_policies:
  example:
    endpoints:
      - { host: example.com, port: 443, protocol: rest, access: read-only }
    binaries:
      - path: "/**"
