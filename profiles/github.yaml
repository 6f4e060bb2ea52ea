id: github
display_name: GitHub
description: Reading the GitHub API and raw files, and git clone and fetch. Writes and pushes need a rule in the policy
category: source_control
require_credential: true
# git asks without a credential first, and public data needs none.
allow_anonymous: true

credentials:
  - name: token
    env_vars: [GITHUB_TOKEN, GH_TOKEN]
    required: true
    auth_style: bearer
    header_name: authorization
    endpoints: [api.github.com, github.com, raw.githubusercontent.com]
    git_hosts: [github.com]

endpoints:
  - host: api.github.com
    port: 443
    protocol: rest
    access: read-only
  - host: api.github.com
    port: 443
    path: /graphql
    protocol: graphql
    access: read-only
  - host: github.com
    port: 443
    protocol: rest
    rules:
      - allow: { method: GET, path: "/**" }
      - allow: { method: HEAD, path: "/**" }
      - allow: { method: POST, path: "/*/*/git-upload-pack" }
  - host: raw.githubusercontent.com
    port: 443
    protocol: rest
    access: read-only

binaries: ["/**"]
