apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: sudokud
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: sudokud}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
  behavior:
    # A new pod needs up to two connection ages to get its share, so it is not judged sooner.
    scaleDown: {stabilizationWindowSeconds: 600}
