# kubectl apply --kustomize examples/deploy/kubernetes --namespace NAME
#
# docs/kubernetes.md explains the choices.

apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - deployment.yaml
  - services.yaml
  - autoscaler.yaml
  - disruption-budget.yaml

labels:
  - pairs: {app.kubernetes.io/name: sudokud}
    includeSelectors: true

# No image is published. Build ../Dockerfile, push it, and name it here.
images:
  - name: sudokud
    newName: registry.example/sudokud
    newTag: 0.2.0
