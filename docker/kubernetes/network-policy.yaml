# Every other pod in the namespace is an agent, so a pod that lacks a label is confined rather than free.
# Agents get no DNS: the cluster's resolver passes names on, and a name can carry data.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: agents
spec:
  podSelector:
    matchExpressions:
      - { key: app, operator: NotIn, values: [sallyport] }
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - podSelector:
            matchLabels: { app: sallyport }
      ports:
        - { protocol: TCP, port: 3128 }
---
# Add a rule for port 9090 to let your monitoring in. The node's own probes are always allowed.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: proxy
spec:
  podSelector:
    matchLabels: { app: sallyport }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {}
      ports:
        - { protocol: TCP, port: 3128 }
