# The home, which all nodes mount: the config, workspaces and people's folders.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: roost-home
  labels: {app.kubernetes.io/name: roost}
spec:
  # Unless your default class has ReadWriteMany, with file locks that hold between machines, add a storageClassName.
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 20Gi}
