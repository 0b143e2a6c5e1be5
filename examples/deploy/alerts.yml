# Alerts for the job "sudokud". Test them with: promtool test rules alerts.test.yml

groups:
  - name: sudokud
    rules:
      - alert: SudokudDown
        expr: up{job="sudokud"} == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: SudokudInternalErrors
        expr: >-
          sum by (instance) (increase(grpc_server_handled_total{job="sudokud", grpc_code="Internal"}[10m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: "Calls to {{ $labels.instance }} ended INTERNAL. Its log has the cause."

      - alert: SudokudRefusingCalls
        expr: >-
          sum by (instance, reason) (rate(sudokud_rejected_total{job="sudokud", reason=~"unary_calls|streams|connections|probes|watches|memory"}[5m])) > 0.1
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} is at its limit of {{ $labels.reason }}."

      - alert: SudokudClientsStall
        expr: increase(sudokud_rejected_total{job="sudokud", reason="stalled"}[15m]) > 3
        labels: {severity: ticket}
        annotations:
          summary: "A client of {{ $labels.instance }} leaves results unread. The log names it."

      - alert: SudokudCredentialsRefused
        expr: >-
          rate(sudokud_rejected_total{job="sudokud", reason=~"unauthenticated|tls_handshake"}[5m]) > 0.1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} keeps refusing clients: {{ $labels.reason }}."

      - alert: SudokudCertificateExpires
        expr: sudokud_tls_certificate_expiry_seconds{job="sudokud"} - time() < 14 * 86400
        labels: {severity: ticket}
        annotations:
          summary: "The certificate of {{ $labels.instance }} has under 14 days. Renew it, and send SIGHUP."

      - alert: SudokudBoardsReachLimits
        expr: >-
          sum by (instance) (rate(sudokud_boards_total{job="sudokud", outcome="limit_reached"}[10m]))
          / sum by (instance) (rate(sudokud_boards_total{job="sudokud"}[10m])) > 0.01
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "Over 1% of boards on {{ $labels.instance }} run out of budget."

      # One bulk job fills the workers, as it should. An hour of that calls for more of them.
      - alert: SudokudSaturated
        expr: rate(sudokud_worker_busy_seconds_total{job="sudokud"}[5m]) / sudokud_workers > 0.9
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: "The workers of {{ $labels.instance }} have been full for an hour."

      - alert: SudokudShortOfDescriptors
        expr: process_open_fds{job="sudokud"} / process_max_fds > 0.8
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} is near its limit of file descriptors."
