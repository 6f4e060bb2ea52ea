apiVersion: apps/v1
kind: Deployment
metadata:
  name: sallyport
spec:
  replicas: 2
  selector:
    matchLabels: { app: sallyport }
  template:
    metadata:
      labels: { app: sallyport }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: sallyport }
      containers:
        - name: proxy
          image: sallyport
          args: [serve]
          envFrom:
            - secretRef: { name: sallyport-providers }
          ports:
            - { name: proxy, containerPort: 3128 }
            - { name: admin, containerPort: 9090 }
          readinessProbe:
            httpGet: { path: /readyz, port: admin }
            periodSeconds: 2
          livenessProbe:
            httpGet: { path: /healthz, port: admin }
            initialDelaySeconds: 10
          lifecycle:
            # The Service sends new connections for a moment after a pod is told to stop.
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          # Whole folders: a file mounted with subPath is never updated.
          volumeMounts:
            - { name: config, mountPath: /etc/sallyport, readOnly: true }
            - { name: state, mountPath: /var/lib/sallyport, readOnly: true }
      volumes:
        - name: config
          configMap: { name: sallyport-config }
        - name: state
          secret:
            secretName: sallyport-state
            defaultMode: 288 # 0440
            items:
              - { key: admin-token, path: admin-token }
              - { key: ca-cert.pem, path: ca-cert.pem }
              - { key: ca-key.pem, path: ca-key.pem }
              - { key: client-token, path: client-token }
              - { key: placeholder-key, path: placeholder-key }
              - { key: sandbox-id, path: sandbox-id }
              - { key: signing-key.pem, path: signing-key.pem }
              - { key: ca.pem, path: public/ca.pem }
              - { key: ca-bundle.pem, path: public/ca-bundle.pem }
              - { key: ca-bundle.jks, path: public/ca-bundle.jks }
              - { key: jwks.json, path: public/jwks.json }
---
apiVersion: v1
kind: Service
metadata:
  name: sallyport
spec:
  selector: { app: sallyport }
  ports:
    - { name: proxy, port: 3128, targetPort: proxy }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sallyport
spec:
  minAvailable: 1
  selector:
    matchLabels: { app: sallyport }
