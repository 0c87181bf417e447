# The console, the API and webhooks. Any node serves any request.
apiVersion: v1
kind: Service
metadata:
  name: roost
  labels: {app.kubernetes.io/name: roost}
spec:
  selector: {app.kubernetes.io/name: roost}
  ports:
    - {name: http, port: 18800, targetPort: http}
