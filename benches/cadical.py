"""Compare sudokud with CaDiCaL on boards larger than 9x9.

Usage: python3 benches/cadical.py SUDOKUD CORPORA [RUNS]

CaDiCaL gets pairwise exactly-one clauses, and only its solving is timed. sudokud's figure is the
CPU time of the whole `sudokud solve` process on one worker. Both answer the same question, and
their verdicts must agree.
"""

import itertools
import json
import math
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

from pysat.solvers import Cadical195  # type: ignore[import-untyped]

SYMBOLS = "123456789ABCDEFGHIJKLMNOP"

# The name, the rows of a box, and the solutions to look for.
CORPORA = [
    ("12x12_box3x4", 3, 2),
    ("16x16_top44", 4, 2),
    ("25x25_lloyd_45", 5, 2),
    ("25x25_frisch", 5, 1),
]


def rules(side: int, box_rows: int) -> list[list[int]]:
    """Clauses over the variables `cell * side + digit + 1`."""
    box_cols = side // box_rows
    units: dict[tuple[str, int, int], list[int]] = {}
    for cell in range(side * side):
        row, column = divmod(cell, side)
        for unit in (
            ("row", row, 0),
            ("column", column, 0),
            ("box", row // box_rows, column // box_cols),
        ):
            units.setdefault(unit, []).append(cell)
    groups = [[cell * side + digit + 1 for digit in range(side)] for cell in range(side * side)]
    groups += [
        [cell * side + digit + 1 for cell in cells]
        for cells in units.values()
        for digit in range(side)
    ]
    return groups + [[-a, -b] for group in groups for a, b in itertools.combinations(group, 2)]


def cadical(boards: list[str], box_rows: int, limit: int) -> tuple[float, list[int]]:
    """Seconds of solving, and each board's count of solutions."""
    side = math.isqrt(len(boards[0]))
    clauses = rules(side, box_rows)
    seconds = 0.0
    counts = []
    for board in boards:
        clues = [
            [cell * side + SYMBOLS.index(symbol) + 1]
            for cell, symbol in enumerate(board)
            if symbol != "."
        ]
        with Cadical195(bootstrap_with=clues + clauses) as solver:
            count = 0
            while count < limit:
                start = time.process_time()
                found = solver.solve()
                seconds += time.process_time() - start
                if not found:
                    break
                count += 1
                solver.add_clause([-literal for literal in solver.get_model() if literal > 0])
        counts.append(count)
    return seconds, counts


def sudokud(binary: str, path: Path, limit: int) -> tuple[float, list[int]]:
    """Seconds of CPU time, and each board's count of solutions."""
    command = [
        binary,
        "solve",
        str(path),
        "--format=jsonl",
        "--timeout=60s",
        f"--solution-limit={limit}",
    ]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = subprocess.run(
        command, env={**os.environ, "SUDOKUD_WORKERS": "1"}, capture_output=True, check=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, [json.loads(line)["solution_count"] for line in run.stdout.splitlines()]


def main() -> None:
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    binary, folder = sys.argv[1:3]
    runs = int(sys.argv[3]) if len(sys.argv) == 4 else 3
    print("| Corpus | Solutions sought | CaDiCaL, ms a board | sudokud | Ratio |")
    print("|---|--:|--:|--:|--:|")
    for name, box_rows, limit in CORPORA:
        path = Path(folder, f"{name}.txt")
        boards = path.read_text().split()
        theirs = ours = math.inf
        for _ in range(runs):
            their_seconds, their_counts = cadical(boards, box_rows, limit)
            our_seconds, our_counts = sudokud(binary, path, limit)
            if our_counts != their_counts:
                sys.exit(f"{name}: the verdicts differ")
            theirs, ours = min(theirs, their_seconds), min(ours, our_seconds)
        scale = 1000 / len(boards)
        print(
            f"| `{name}` | {limit} | {theirs * scale:.2f} | {ours * scale:.2f} | {theirs / ours:.1f}x |",
            flush=True,
        )


if __name__ == "__main__":
    main()
