# The policy that Sallyport uses until you give it another: any program may read GitHub and example.com.
# Everything else is refused, including `git push` and every API call that changes something.
#
# To start your own, copy this file to ~/.config/sallyport/policy.yaml, or name a file with --policy.
version: 1

network_policies:
  github:
    endpoints:
      - host: github.com
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: { method: GET, path: "/**" } # a rule for GET covers HEAD too
          # `git clone` and `git fetch` send a POST. A push goes to git-receive-pack, which stays closed.
          - allow: { method: POST, path: "/*/*/git-upload-pack" }
      - host: api.github.com
        port: 443
        protocol: rest
        enforcement: enforce
        access: read-only
        allow_encoded_slash: true # branch and file names
      # Archives, single files and release downloads, to which github.com redirects.
      - { host: codeload.github.com, port: 443, protocol: rest, enforcement: enforce, access: read-only }
      - { host: raw.githubusercontent.com, port: 443, protocol: rest, enforcement: enforce, access: read-only }
      - { host: objects.githubusercontent.com, port: 443, protocol: rest, enforcement: enforce, access: read-only }
      - {
          host: release-assets.githubusercontent.com,
          port: 443,
          protocol: rest,
          enforcement: enforce,
          access: read-only,
        }
    binaries:
      - path: "/**" # every program

  example:
    endpoints:
      - { host: example.com, ports: [80, 443], protocol: rest, enforcement: enforce, access: read-only }
    binaries:
      - path: "/**"
