id: aws
display_name: AWS
description: Bedrock inference, and whatever other AWS endpoints the policy binds
category: other
require_credential: true
# Hosts such as *.s3.amazonaws.com serve everyone's data, so the policy names each bucket or service that it needs.
allow_credential_binding: true

credentials:
  - name: access_key_id
    env_vars: [AWS_ACCESS_KEY_ID]
    required: true
  - name: secret_access_key
    env_vars: [AWS_SECRET_ACCESS_KEY]
    required: true
  - name: session_token
    env_vars: [AWS_SESSION_TOKEN]

endpoints:
  - host: bedrock-runtime.*.amazonaws.com
    port: 443
    protocol: rest
    access: read-write
    # A model can be named by its ARN, which holds a slash.
    allow_encoded_slash: true
    credential_signing: sigv4
    signing_service: bedrock

binaries: ["/**"]
