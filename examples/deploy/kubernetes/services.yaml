# One address for any gRPC client. Each connection goes to one pod.
apiVersion: v1
kind: Service
metadata:
  name: sudokud
spec:
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
# An address for each ready pod, for clients that spread their own work.
apiVersion: v1
kind: Service
metadata:
  name: sudokud-headless
spec:
  clusterIP: None
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
