apiVersion: apps/v1
kind: Deployment
metadata:
  name: roost
  labels: {app.kubernetes.io/name: roost}
spec:
  replicas: 3
  selector:
    matchLabels: {app.kubernetes.io/name: roost}
  # A new node has served for a moment before an old one is told to hand over.
  minReadySeconds: 5
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/name: roost}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The pod's first process then reaps those that agents' commands leave behind.
      shareProcessNamespace: true
      terminationGracePeriodSeconds: 30
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: roost}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Or each new pod would change the mode of every file in the home.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: roost
          image: roost
          imagePullPolicy: IfNotPresent
          args: [run, --json]
          envFrom:
            - secretRef: {name: roost}
          env:
            # Roost must own its home, and the volume's top folder belongs to root.
            - {name: ROOST_HOME, value: /data/home}
          ports:
            - {name: http, containerPort: 18800}
          # The first node of a new release may migrate the store before it answers.
          startupProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            failureThreshold: 2
          lifecycle:
            # SIGTERM waits until the Service has stopped sending requests here.
            preStop:
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
          # Commands run in a sandbox that needs no privilege.
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: home, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: home
          persistentVolumeClaim: {claimName: roost-home}
        # A backup copies the store here first.
        - name: tmp
          emptyDir: {}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: roost
  labels: {app.kubernetes.io/name: roost}
spec:
  maxUnavailable: 1
  # While the database is away no node is ready, which must not block the draining of a machine.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: roost}
