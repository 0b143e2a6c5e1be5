rule_files: [objectives.yml]

tests:
  - name: An outage of half an hour pages for its own RPC, until it ends
    interval: 1m
    input_series:
      - series: 'grpc_server_handled_total{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary", grpc_method="Solve", grpc_code="OK"}'
        values: 0+100000x130
      - series: 'grpc_server_handled_total{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary", grpc_method="Solve", grpc_code="Internal"}'
        values: 0x130
      - series: 'grpc_server_handled_total{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary", grpc_method="Validate", grpc_code="OK"}'
        values: 0+1000x130
      - series: 'grpc_server_handled_total{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary", grpc_method="Validate", grpc_code="Unavailable"}'
        values: 0x60 0+100x30 3000x40
      - series: 'grpc_server_handled_total{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="bidi_stream", grpc_method="SolveBatch", grpc_code="OK"}'
        values: 0+100x130
      - series: 'grpc_server_handled_total{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="bidi_stream", grpc_method="SolveBatch", grpc_code="ResourceExhausted"}'
        values: 0x60 0+10x30 300x40
    alert_rule_test:
      - {alertname: SudokudBudgetBurnsFast, eval_time: 55m}
      - alertname: SudokudBudgetBurnsFast
        eval_time: 85m
        exp_alerts:
          - exp_labels: {severity: page, grpc_method: Validate, objective: availability}
            exp_annotations: {summary: "Validate has spent 2% of its availability budget in an hour."}
          - exp_labels: {severity: page, grpc_method: SolveBatch, objective: availability}
            exp_annotations: {summary: "SolveBatch has spent 2% of its availability budget in an hour."}
      - {alertname: SudokudBudgetBurnsFast, eval_time: 100m}

  - name: One failure in a hundred gets a ticket, and no page
    interval: 1m
    input_series:
      - series: 'grpc_server_handled_total{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary", grpc_method="Solve", grpc_code="OK"}'
        values: 0+1000x120
      - series: 'grpc_server_handled_total{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary", grpc_method="Solve", grpc_code="Internal"}'
        values: 0+10x120
    alert_rule_test:
      - {alertname: SudokudBudgetBurnsFast, eval_time: 2h}
      - alertname: SudokudBudgetBurns
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: ticket, grpc_method: Solve, objective: availability}
            exp_annotations: {summary: "Solve has spent 5% of its availability budget in six hours."}

  - name: Callers' mistakes, drained streams and a few bad calls alert nobody
    interval: 1m
    input_series:
      - series: 'grpc_server_handled_total{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary", grpc_method="Solve", grpc_code="Internal"}'
        values: 0x120
      - series: 'grpc_server_handled_total{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary", grpc_method="Solve", grpc_code="InvalidArgument"}'
        values: 0+100x120
      - series: 'grpc_server_handled_total{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="bidi_stream", grpc_method="SolveBatch", grpc_code="Internal"}'
        values: 0x120
      - series: 'grpc_server_handled_total{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="bidi_stream", grpc_method="SolveBatch", grpc_code="Unavailable"}'
        values: 0+100x120
      - series: 'grpc_server_handled_total{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary", grpc_method="Explain", grpc_code="Internal"}'
        values: 0x100 0+1x5 5x15
    alert_rule_test:
      - {alertname: SudokudBudgetBurnsFast, eval_time: 107m}
      - {alertname: SudokudBudgetBurns, eval_time: 2h}

  - name: Slow calls page, each RPC by its own threshold
    interval: 1m
    input_series:
      - series: 'grpc_server_handling_seconds_count{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary", grpc_method="Solve"}'
        values: 0+100x120
      - series: 'grpc_server_handling_seconds_bucket{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary", grpc_method="Solve", le="0.2048"}'
        values: 0+100x60 6000+20x60
      - series: 'grpc_server_handling_seconds_bucket{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary", grpc_method="Solve", le="3.2768"}'
        values: 0+100x120
      - series: 'grpc_server_handling_seconds_count{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary", grpc_method="SolveMany"}'
        values: 0+100x120
      - series: 'grpc_server_handling_seconds_bucket{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary", grpc_method="SolveMany", le="0.2048"}'
        values: 0x120
      - series: 'grpc_server_handling_seconds_bucket{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary", grpc_method="SolveMany", le="3.2768"}'
        values: 0+100x120
      - series: 'grpc_server_handling_seconds_count{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary", grpc_method="GenerateMany"}'
        values: 0+100x120
      - series: 'grpc_server_handling_seconds_bucket{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="unary", grpc_method="GenerateMany", le="3.2768"}'
        values: 0+100x60 6000+20x60
      - series: 'grpc_server_handling_seconds_count{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="bidi_stream", grpc_method="SolveBatch"}'
        values: 0+100x120
      - series: 'grpc_server_handling_seconds_bucket{job="sudokud", grpc_service="sudoku.v1.SudokuService", grpc_type="bidi_stream", grpc_method="SolveBatch", le="0.2048"}'
        values: 0x120
    alert_rule_test:
      - {alertname: SudokudBudgetBurnsFast, eval_time: 55m}
      - alertname: SudokudBudgetBurnsFast
        eval_time: 90m
        exp_alerts:
          - exp_labels: {severity: page, grpc_method: Solve, objective: latency}
            exp_annotations: {summary: "Solve has spent 2% of its latency budget in an hour."}
          - exp_labels: {severity: page, grpc_method: GenerateMany, objective: latency}
            exp_annotations: {summary: "GenerateMany has spent 2% of its latency budget in an hour."}
