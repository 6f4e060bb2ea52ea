# An example of an agent's pod. It is not part of the kustomization.
apiVersion: v1
kind: Pod
metadata:
  name: agent
spec:
  automountServiceAccountToken: false
  enableServiceLinks: false
  securityContext:
    runAsNonRoot: true
    runAsUser: 1000
    seccompProfile: { type: RuntimeDefault }
  containers:
    - name: agent
      image: node:26
      command: [sleep, infinity]
      envFrom:
        - secretRef: { name: agent-env }
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
      volumeMounts:
        - { name: public, mountPath: /run/sallyport, readOnly: true }
  volumes:
    - name: public
      configMap: { name: sallyport-public }
