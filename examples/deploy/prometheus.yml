# Scrapes a daemon on this machine, and evaluates its alerts.
#
#   prometheus --config.file=examples/deploy/prometheus.yml

global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml
  - objectives.yml

scrape_configs:
  # The alerts and the dashboard select on this name.
  - job_name: sudokud
    static_configs:
      - targets: ["127.0.0.1:9464"]
