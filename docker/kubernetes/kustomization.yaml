apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sallyport

resources:
  - proxy.yaml
  - network-policy.yaml

configMapGenerator:
  - name: sallyport-config
    files: [sallyport.toml, policy.yaml]
    # With a fixed name, a new policy reaches the running pods and is reloaded, and no stream is cut by a rollout.
    options: { disableNameSuffixHash: true }

images:
  - { name: sallyport, newName: registry.example/sallyport, newTag: latest }
