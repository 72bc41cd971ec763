# Three replicas on a PostgreSQL database of yours. docs/setup.md says what to change.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - services.yaml
  - disruption-budget.yaml
images:
  - name: autotester
    newName: registry.example.org/autotester
    newTag: your-tag
# The ConfigMap's name ends in a hash of the file, so a change to it replaces the pods in turn.
configMapGenerator:
  - name: autotester
    files: [autotester.yaml]
