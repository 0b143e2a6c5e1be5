"""Times sudokud on the hard sets, beside each set's peer and an earlier build.

    python3 benches/hard.py SUDOKUD SHARED [--baseline BINARY] [--tdoku LIBRARY] [--only NAME]

Each set is shuffled several times, and the contenders take each shuffle in turn, on one thread.
sudokud's total is the CPU time of the whole `sudokud solve` process, and its geometric mean is over
the boards' `solve_nanos`. Only the peers' solving is timed. All must agree on every count.
"""

import argparse
import ctypes
import itertools
import json
import math
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pysat.solvers import Cadical195  # type: ignore[import-untyped]

SYMBOLS = "123456789ABCDEFGHIJKLMNOP"


@dataclass
class Corpus:
    path: str
    peer: str | None
    solution_limit: int = 2
    shuffles: int = 3
    # Shuffles of each board in one run, so that the start of a process does not count.
    copies: int = 1


CORPORA = [
    Corpus("hard/9x9_pencilmarks.txt", "tdoku"),
    Corpus("hard/9x9_pencilmarks_sparse.txt", "tdoku", copies=500),
    Corpus("corpora/12x12_box3x4.txt", None, copies=200),
    Corpus("corpora/16x16_lloyd_45.txt", None, copies=200),
    Corpus("corpora/16x16_top44.txt", "CaDiCaL", copies=4),
    Corpus("corpora/25x25_lloyd_45.txt", "CaDiCaL"),
    Corpus("corpora/25x25_frisch.txt", "CaDiCaL", solution_limit=1),
    Corpus("variants/killer_hard.jsonl", None),
    Corpus("variants/little_killer_hard.jsonl", None, shuffles=8, copies=4),
]


@dataclass
class Timing:
    seconds: float = 0.0
    board_seconds: list[float] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)

    def add_board(self, seconds: float, count: int) -> None:
        self.seconds += seconds
        self.board_seconds.append(seconds)
        self.counts.append(count)

    def geometric_mean(self) -> float:
        return statistics.geometric_mean(max(seconds, 1e-9) for seconds in self.board_seconds)


Contender = Callable[[Path, int, Timing], None]


def shuffled(binary: str, corpus: Corpus, source: Path, seed: int) -> str:
    """Boards with rules can only be turned and mirrored, which gives eight shuffles."""
    if source.suffix == ".jsonl":
        boards = [turned(line, seed) for line in source.read_text().splitlines()]
        return "".join(boards) * corpus.copies
    command = [binary, "shuffle", str(source), f"--seed={seed}", f"--copies={corpus.copies}"]
    return subprocess.run(command, capture_output=True, check=True, text=True).stdout


def turned(line: str, turns: int) -> str:
    board = json.loads(line)
    side = math.isqrt(len(board["cells"]))

    def move(cell: int) -> int:
        row, column = divmod(cell, side)
        for _ in range(turns % 4):
            row, column = column, side - 1 - row
        return row * side + column if turns % 8 < 4 else column * side + row

    cells = {move(cell): symbol for cell, symbol in enumerate(board["cells"])}
    rules = [
        {**rule, "cells": [move(cell) for cell in rule.get("cells", [])]} for rule in board["rules"]
    ]
    text = "".join(cells[cell] for cell in range(side * side))
    return json.dumps({"cells": text, "rules": rules}) + "\n"


def clauses(side: int) -> list[list[int]]:
    """Pairwise exactly-one clauses for square boxes, over the variables `cell * side + digit + 1`."""
    box = math.isqrt(side)
    units: dict[tuple[str, int, int], list[int]] = {}
    for cell in range(side * side):
        row, column = divmod(cell, side)
        for unit in (("row", row, 0), ("column", column, 0), ("box", row // box, column // box)):
            units.setdefault(unit, []).append(cell)
    groups = [[cell * side + digit + 1 for digit in range(side)] for cell in range(side * side)]
    groups += [
        [cell * side + digit + 1 for cell in cells]
        for cells in units.values()
        for digit in range(side)
    ]
    return groups + [[-a, -b] for group in groups for a, b in itertools.combinations(group, 2)]


def cadical(path: Path, limit: int, timing: Timing) -> None:
    boards = path.read_text().split()
    side = math.isqrt(len(boards[0]))
    rules = clauses(side)
    for board in boards:
        clues = [
            [cell * side + SYMBOLS.index(symbol) + 1]
            for cell, symbol in enumerate(board)
            if symbol != "."
        ]
        with Cadical195(bootstrap_with=clues + rules) as solver:
            seconds, count = 0.0, 0
            while count < limit:
                start = time.process_time()
                found = solver.solve()
                seconds += time.process_time() - start
                if not found:
                    break
                count += 1
                solver.add_clause([-literal for literal in solver.get_model() if literal > 0])
        timing.add_board(seconds, count)


def tdoku(library: ctypes.CDLL, path: Path, limit: int, timing: Timing) -> None:
    solution, guesses = ctypes.create_string_buffer(82), ctypes.byref(ctypes.c_size_t())
    for board in path.read_bytes().split():
        start = time.process_time()
        count = library.TdokuSolverDpllTriadSimd(board, limit, 0, solution, guesses)
        timing.add_board(time.process_time() - start, count)


def sudokud(binary: str, path: Path, limit: int, timing: Timing) -> None:
    options = ["--format=jsonl", "--timeout=60s", f"--solution-limit={limit}"]
    environment = {**os.environ, "SUDOKUD_WORKERS": "1"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = subprocess.run(
        [binary, "solve", path, *options], env=environment, capture_output=True, check=False
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    timing.seconds += after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    for result in map(json.loads, run.stdout.splitlines()):
        timing.board_seconds.append(result["solve_nanos"] / 1e9)
        timing.counts.append(result["solution_count"])


def report(name: str, timings: dict[str, Timing]) -> None:
    ours = timings["sudokud"]
    for contender, timing in timings.items():
        if timing.counts != ours.counts:
            print(f"{name}: {contender} has other counts, or ran out of time", file=sys.stderr)
        mean, geometric = timing.seconds / len(timing.counts), timing.geometric_mean()
        print(
            f"| `{name}` | {contender} | {mean * 1e3:.4g} | {timing.seconds / ours.seconds:.2f}x "
            f"| {geometric * 1e3:.4g} | {geometric / ours.geometric_mean():.2f}x |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sudokud")
    parser.add_argument("shared", type=Path, help="the folder of corpora/, hard/ and variants/")
    parser.add_argument("--baseline", help="another build of sudokud")
    parser.add_argument("--tdoku", type=ctypes.CDLL, help="tdoku, built as a shared library")
    parser.add_argument("--only", action="append", help="time just this set")
    args = parser.parse_args()

    builds: dict[str, Contender] = {"sudokud": partial(sudokud, args.sudokud)}
    if args.baseline:
        builds["Baseline"] = partial(sudokud, args.baseline)
    peers: dict[str, Contender] = {"CaDiCaL": cadical}
    if args.tdoku:
        peers["tdoku"] = partial(tdoku, args.tdoku)

    print("| Set | Solver | Mean, ms | Ratio | Geometric mean, ms | Ratio |")
    print("|---|---|--:|--:|--:|--:|")
    all_agree = True
    for corpus in CORPORA:
        source = args.shared / corpus.path
        if args.only and source.stem not in args.only:
            continue
        contenders = builds | {name: peer for name, peer in peers.items() if name == corpus.peer}
        timings = {name: Timing() for name in contenders}
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, source.name)
            for seed in range(1, corpus.shuffles + 1):
                path.write_text(shuffled(args.sudokud, corpus, source, seed))
                for name, contender in contenders.items():
                    contender(path, corpus.solution_limit, timings[name])
        report(source.stem, timings)
        all_agree &= all(each.counts == timings["sudokud"].counts for each in timings.values())
    sys.exit(0 if all_agree else 1)


if __name__ == "__main__":
    main()
