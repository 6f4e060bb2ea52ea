# `pip install` and `uv` from one index, with no way to upload.
# Replace the first host with that of your index URL, and the second with the one that its download links point to.
# `sallyport learn` finds that second host after one refused install.
#
# Tested with real pip against a local stand-in index.
version: 1

network_policies:
  pip:
    endpoints:
      - host: pip.registry.example
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: { method: GET, path: "/**/simple/*/" }
      - host: files.registry.example
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: { method: GET, path: "/**/*.whl" }
          - allow: { method: GET, path: "/**/*.whl.metadata" }
          # Installing a source archive runs its build script. Remove this and pass --only-binary=:all: to rule it out.
          - allow: { method: GET, path: "/**/*.tar.gz" }

    # pip is a script, so its program is Python, and every other Python script has the same access.
    # The output of `readlink -f "$(command -v python3)"` is tighter.
    binaries:
      - path: "**/bin/python3*"
      - path: "**/bin/uv"
