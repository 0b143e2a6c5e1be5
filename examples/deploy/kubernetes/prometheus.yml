# For a Prometheus in the cluster, whose service account may list and watch pods. It scrapes every
# daemon, ready or not, under the job name that the rules and the dashboard select on.

global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - ../alerts.yml
  - ../objectives.yml

scrape_configs:
  - job_name: sudokud
    kubernetes_sd_configs:
      - role: pod
        selectors: [{role: pod, label: app.kubernetes.io/name=sudokud}]
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_container_port_name]
        regex: metrics
        action: keep
      - source_labels: [__meta_kubernetes_namespace, __meta_kubernetes_pod_name]
        separator: /
        target_label: instance
