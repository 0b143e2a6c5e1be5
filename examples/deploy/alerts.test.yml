# Each alert is quiet at 55 minutes, and fires once its trouble has lasted.

rule_files: [alerts.yml]

tests:
  - interval: 1m
    input_series:
      - series: 'up{job="sudokud", instance="a"}'
        values: 1x60 0x200
    alert_rule_test:
      - {alertname: SudokudDown, eval_time: 55m}
      - alertname: SudokudDown
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: page, instance: a, job: sudokud}
            exp_annotations: {summary: "a does not answer."}

  - interval: 1m
    input_series:
      - series: 'grpc_server_handled_total{job="sudokud", instance="a", grpc_code="Internal"}'
        values: 0x65 1x200
      - series: 'grpc_server_handled_total{job="sudokud", instance="a", grpc_code="OK"}'
        values: 0+100x200
    alert_rule_test:
      - {alertname: SudokudInternalErrors, eval_time: 55m}
      - alertname: SudokudInternalErrors
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: a}
            exp_annotations: {summary: "Calls to a ended INTERNAL. Its log has the cause."}

  - interval: 1m
    input_series:
      - series: 'sudokud_rejected_total{job="sudokud", instance="a", reason="streams"}'
        values: 0x60 0+60x200
      - series: 'sudokud_rejected_total{job="sudokud", instance="a", reason="message_size"}'
        values: 0+60x200
    alert_rule_test:
      - {alertname: SudokudRefusingCalls, eval_time: 55m}
      - alertname: SudokudRefusingCalls
        eval_time: 75m
        exp_alerts:
          - exp_labels: {severity: page, instance: a, reason: streams}
            exp_annotations: {summary: "a is at its limit of streams."}

  - interval: 1m
    input_series:
      - series: 'sudokud_rejected_total{job="sudokud", instance="a", reason="stalled"}'
        values: 0x45 1x15 1+1x200
    alert_rule_test:
      - {alertname: SudokudClientsStall, eval_time: 55m}
      - alertname: SudokudClientsStall
        eval_time: 75m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: a, job: sudokud, reason: stalled}
            exp_annotations: {summary: "A client of a leaves results unread. The log names it."}

  - interval: 1m
    input_series:
      - series: 'sudokud_rejected_total{job="sudokud", instance="a", reason="unauthenticated"}'
        values: 0+1x60 60+60x200
    alert_rule_test:
      - {alertname: SudokudCredentialsRefused, eval_time: 55m}
      - alertname: SudokudCredentialsRefused
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: a, job: sudokud, reason: unauthenticated}
            exp_annotations: {summary: "a keeps refusing clients: unauthenticated."}

  - interval: 1m
    input_series:
      - series: 'sudokud_boards_total{job="sudokud", instance="a", outcome="unique"}'
        values: 0+1000x260
      - series: 'sudokud_boards_total{job="sudokud", instance="a", outcome="limit_reached"}'
        values: 0+1x60 60+50x200
    alert_rule_test:
      - {alertname: SudokudBoardsReachLimits, eval_time: 55m}
      - alertname: SudokudBoardsReachLimits
        eval_time: 85m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: a}
            exp_annotations: {summary: "Over 1% of boards on a run out of budget."}

  - interval: 1m
    input_series:
      - series: 'sudokud_worker_busy_seconds_total{job="sudokud", instance="a"}'
        values: 0+119x200
      - series: 'sudokud_workers{job="sudokud", instance="a"}'
        values: 2x200
    alert_rule_test:
      - {alertname: SudokudSaturated, eval_time: 55m}
      - alertname: SudokudSaturated
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: a, job: sudokud}
            exp_annotations: {summary: "The workers of a have been full for an hour."}

  - interval: 1m
    input_series:
      - series: 'process_open_fds{job="sudokud", instance="a"}'
        values: 100x60 900x200
      - series: 'process_max_fds{job="sudokud", instance="a"}'
        values: 1024x260
    alert_rule_test:
      - {alertname: SudokudShortOfDescriptors, eval_time: 55m}
      - alertname: SudokudShortOfDescriptors
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: a, job: sudokud}
            exp_annotations: {summary: "a is near its limit of file descriptors."}

  - interval: 1m
    input_series:
      # Fourteen days and an hour from the start.
      - series: 'sudokud_tls_certificate_expiry_seconds{job="sudokud", instance="a"}'
        values: 1213200x200
    alert_rule_test:
      - {alertname: SudokudCertificateExpires, eval_time: 55m}
      - alertname: SudokudCertificateExpires
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: a, job: sudokud}
            exp_annotations: {summary: "The certificate of a has under 14 days. Renew it, and send SIGHUP."}
