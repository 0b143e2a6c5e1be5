apiVersion: apps/v1
kind: Deployment
metadata:
  name: sudokud
spec:
  # The autoscaler sets the number of replicas, and kustomization.yaml the labels and the selector.
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  template:
    spec:
      automountServiceAccountToken: false
      # A Service named sudokud would otherwise add SUDOKUD_* variables, which is where flags are read.
      enableServiceLinks: false
      # More than the shutdown delay and the drain timeout together.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        runAsGroup: 65534
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: sudokud}
      containers:
        - name: sudokud
          image: sudokud
          args:
            - serve
            - --workers=2
            - --max-memory=768MiB
            - --max-connection-age=2m
            - --shutdown-delay=5s
            - --drain-timeout=20s
            - --log-format=json
          env:
            - {name: SUDOKUD_LISTEN, value: "0.0.0.0:50051"}
            - {name: SUDOKUD_METRICS_LISTEN, value: "0.0.0.0:9464"}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9464}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            # A core for each worker, and one more at most for the sockets. --max-memory is three
            # quarters of the memory, since the kernel's socket buffers count here too.
            requests: {cpu: "2", memory: 1Gi}
            limits: {cpu: "3", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
