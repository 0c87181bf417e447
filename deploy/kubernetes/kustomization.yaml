# Three nodes on a PostgreSQL database of yours. docs/nodes.md explains it.
#
#   kubectl create secret generic roost --from-env-file=roost.env   # with ROOST_STORE_URL=postgres://...
#   kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - home.yaml
  - nodes.yaml
  - service.yaml
images:
  # The image that the Dockerfile builds. If you have pushed it to a registry, give that name as newName.
  - {name: roost, newName: roost, newTag: latest}
