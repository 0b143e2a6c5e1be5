# Two objectives for each RPC, over all the daemons of the job "sudokud", and alerts for when a
# budget of 30 days burns too fast. Test them with: promtool test rules objectives.test.yml

groups:
  - name: sudokud-objectives
    rules:
      # Availability: 99.9% of calls do not fail by the daemon's doing.
      - record: objective:sudokud_budget:ratio
        labels: {objective: availability}
        expr: vector(0.001)

      - record: objective_method:sudokud_calls:rate5m
        labels: {objective: availability}
        expr: >-
          sum by (grpc_method) (rate(grpc_server_handled_total{job="sudokud", grpc_service="sudoku.v1.SudokuService"}[5m]))

      # A stream that ends UNAVAILABLE has been drained, and its client carries on elsewhere.
      - record: objective_method:sudokud_bad_calls:rate5m
        labels: {objective: availability}
        expr: >-
          sum by (grpc_method) (
            rate(grpc_server_handled_total{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_code=~"Internal|Unknown|DataLoss|ResourceExhausted"}[5m])
            or rate(grpc_server_handled_total{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_code="Unavailable", grpc_type="unary"}[5m])
          )

      # Latency: 99% of unary calls end in time. A stream lasts as long as its client has boards.
      - record: objective:sudokud_budget:ratio
        labels: {objective: latency}
        expr: vector(0.01)

      - record: objective_method:sudokud_calls:rate5m
        labels: {objective: latency}
        expr: >-
          sum by (grpc_method) (rate(grpc_server_handling_seconds_count{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary"}[5m]))

      # Each threshold must be the edge of a bucket: 0.000025 seconds times a power of two.
      - record: objective_method:sudokud_bad_calls:rate5m
        labels: {objective: latency}
        expr: >-
          sum by (grpc_method) (rate(grpc_server_handling_seconds_count{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary"}[5m]))
          - sum by (grpc_method) (
            rate(grpc_server_handling_seconds_bucket{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_method!~".*Many|Parse", le="0.2048"}[5m])
            or rate(grpc_server_handling_seconds_bucket{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_method=~".*Many|Parse", le="3.2768"}[5m])
          )

      # At a burn of 1, the budget lasts exactly its 30 days. An RPC with no calls has no burn.
      - record: objective_method:sudokud_burn:ratio5m
        expr: >-
          objective_method:sudokud_bad_calls:rate5m
          / (objective_method:sudokud_calls:rate5m > 0)
          / on (objective) group_left objective:sudokud_budget:ratio

      - record: objective_method:sudokud_burn:ratio30m
        expr: >-
          sum_over_time(objective_method:sudokud_bad_calls:rate5m[30m])
          / (sum_over_time(objective_method:sudokud_calls:rate5m[30m]) > 0)
          / on (objective) group_left objective:sudokud_budget:ratio

      - record: objective_method:sudokud_burn:ratio1h
        expr: >-
          sum_over_time(objective_method:sudokud_bad_calls:rate5m[1h])
          / (sum_over_time(objective_method:sudokud_calls:rate5m[1h]) > 0)
          / on (objective) group_left objective:sudokud_budget:ratio

      - record: objective_method:sudokud_burn:ratio6h
        expr: >-
          sum_over_time(objective_method:sudokud_bad_calls:rate5m[6h])
          / (sum_over_time(objective_method:sudokud_calls:rate5m[6h]) > 0)
          / on (objective) group_left objective:sudokud_budget:ratio

      # The long window shows that it matters, and the short one that it is still going on. Fewer
      # than ten bad calls alert nobody, however few the good ones are.
      - alert: SudokudBudgetBurnsFast
        expr: >-
          objective_method:sudokud_burn:ratio1h > 14.4
          and objective_method:sudokud_burn:ratio5m > 14.4
          and avg_over_time(objective_method:sudokud_bad_calls:rate5m[1h]) * 3600 >= 10
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.grpc_method }} has spent 2% of its {{ $labels.objective }} budget in an hour."

      - alert: SudokudBudgetBurns
        expr: >-
          objective_method:sudokud_burn:ratio6h > 6
          and objective_method:sudokud_burn:ratio30m > 6
          and avg_over_time(objective_method:sudokud_bad_calls:rate5m[6h]) * 6 * 3600 >= 10
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.grpc_method }} has spent 5% of its {{ $labels.objective }} budget in six hours."
