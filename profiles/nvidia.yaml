id: nvidia
display_name: NVIDIA
description: Models that NVIDIA hosts
category: inference
require_credential: true

credentials:
  - name: api_key
    env_vars: [NVIDIA_API_KEY]
    required: true
    auth_style: bearer
    header_name: authorization

endpoints:
  - host: integrate.api.nvidia.com
    port: 443
    protocol: rest
    access: read-write

binaries: ["/**"]
