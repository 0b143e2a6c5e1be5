"""Compare sudokud with OR-Tools' CP-SAT on boards with rules.

Usage: python3 benches/cpsat/compare.py SUDOKUD FILE.jsonl...

Both prove uniqueness on one thread, for the first boards of each file. CP-SAT's figure is the CPU
time of its solving alone, and sudokud's that of the whole `sudokud solve` process. Their verdicts
must agree, except on a board that CP-SAT gives up.
"""

import itertools
import json
import math
import os
import resource
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from ortools.sat.python import cp_model

BOARDS = 20
SECONDS = 10.0

Json = dict[str, Any]
Relation = Callable[[int, int], bool]

APART: dict[str, list[tuple[int, int]]] = {
    "anti_knight": [(1, -2), (1, 2), (2, -1), (2, 1)],
    "anti_king": [(1, -1), (1, 1)],
}
NEIGHBOURS = [(0, 1), (1, 0)]
PAIRS: dict[str, Relation] = {
    "consecutive": lambda a, b: abs(a - b) == 1,
    "double": lambda a, b: a == 2 * b or b == 2 * a,
}


class Model:
    """One board as a CP-SAT model."""

    def __init__(self, board: Json) -> None:
        self.sat = cp_model.CpModel()
        self.side = side = math.isqrt(len(board["cells"]))
        self.digits = range(1, side + 1)
        self.cells = [self.sat.new_int_var(1, side, f"c{i}") for i in range(side * side)]
        self.rules: list[Json] = board.get("rules", [])
        self.height: int = board.get("box_rows", 1)
        self.width: int = board.get("box_cols", side)
        self.regions: list[int] = board.get("regions") or [
            cell // side // self.height * self.height + cell % side // self.width
            for cell in range(side * side)
        ]
        for cell, symbol in zip(self.cells, board["cells"], strict=True):
            if symbol != ".":
                self.sat.add(cell == int(symbol, 36))
        for i in range(side):
            self.distinct(range(i * side, i * side + side))
            self.distinct(range(i, side * side, side))
            self.distinct(cell for cell, region in enumerate(self.regions) if region == i)
        for rule in self.rules:
            if "cells" in rule:
                self.add_local(rule)
            else:
                self.add_whole_board(rule["kind"])

    def distinct(self, cells: Iterable[int]) -> None:
        self.sat.add_all_different([self.cells[cell] for cell in cells])

    def relate(self, pairs: Iterable[tuple[int, int]], holds: Relation) -> None:
        table = [[a, b] for a in self.digits for b in self.digits if holds(a, b)]
        for a, b in pairs:
            self.sat.add_allowed_assignments([self.cells[a], self.cells[b]], table)

    def apart(self, moves: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        side = self.side
        for row, column, (down, across) in itertools.product(range(side), range(side), moves):
            if row + down < side and 0 <= column + across < side:
                yield row * side + column, (row + down) * side + column + across

    def unmarked(self, is_mark: Callable[[Json], bool]) -> list[tuple[int, int]]:
        marked = {tuple(sorted(rule["cells"])) for rule in self.rules if is_mark(rule)}
        return [pair for pair in self.apart(NEIGHBOURS) if pair not in marked]

    def holding(self, cell: cp_model.IntVar, digit: int) -> cp_model.IntVar:
        flag = self.sat.new_bool_var("")
        self.sat.add(cell == digit).only_enforce_if(flag)
        self.sat.add(cell != digit).only_enforce_if(~flag)
        return flag

    def add_whole_board(self, kind: str) -> None:
        side, height, width = self.side, self.height, self.width
        box = [row * side + column for row in range(height) for column in range(width)]
        if kind == "diagonal":
            self.distinct(i * side + i for i in range(side))
        elif kind == "antidiagonal":
            self.distinct(i * side + side - 1 - i for i in range(side))
        elif kind == "windoku":
            for top in range(1, side - height, height + 1):
                for left in range(1, side - width, width + 1):
                    self.distinct(top * side + left + place for place in box)
        elif kind == "disjoint_groups":
            corners = [r * side + c for r in range(0, side, height) for c in range(0, side, width)]
            for place in box:
                self.distinct(corner + place for corner in corners)
        elif kind in APART:
            for pair in self.apart(APART[kind]):
                self.distinct(pair)
        elif kind == "non_consecutive":
            self.relate(self.apart(NEIGHBOURS), lambda a, b: abs(a - b) != 1)
        elif kind == "negative_xv":
            pairs = self.unmarked(lambda rule: rule["kind"] == "sum" and rule["value"] in (5, 10))
            self.relate(pairs, lambda a, b: a + b not in (5, 10))
        else:
            dot = PAIRS[kind.removeprefix("negative_")]
            pairs = self.unmarked(lambda rule: rule["kind"] in PAIRS)
            self.relate(pairs, lambda a, b: not dot(a, b))

    def add_local(self, rule: Json) -> None:
        sat, kind, cells, value = self.sat, rule["kind"], rule["cells"], rule.get("value", 0)
        line = [self.cells[cell] for cell in cells]
        steps = list(itertools.pairwise(cells))
        if kind in ("distinct", "cage", "renban"):
            self.distinct(cells)
        if kind in ("cage", "sum") and value:
            sat.add(sum(line) == value)
        elif kind in PAIRS:
            self.relate(steps, PAIRS[kind])
        elif kind == "whisper":
            self.relate(steps, lambda a, b: abs(a - b) >= value)
        elif kind in ("thermometer", "greater"):
            for low, high in itertools.pairwise(line if kind == "thermometer" else line[::-1]):
                sat.add(low < high)
        elif kind == "arrow":
            sat.add(line[0] == sum(line[1:]))
        elif kind in ("even", "odd"):
            for cell, digit in itertools.product(line, self.digits[kind == "odd" :: 2]):
                sat.add(cell != digit)
        elif kind == "renban":
            for a, b in itertools.permutations(line, 2):
                sat.add(a - b < len(line))
        elif kind == "palindrome":
            for a, b in zip(line, reversed(line), strict=True):
                sat.add(a == b)
        elif kind == "between":
            rises = sat.new_bool_var("")
            for cell in line[1:-1]:
                for low, high in ((line[0], cell), (cell, line[-1])):
                    sat.add(low < high).only_enforce_if(rises)
                    sat.add(low > high).only_enforce_if(~rises)
        elif kind == "region_sum":
            stretches = itertools.groupby(cells, lambda cell: self.regions[cell])
            sums = [sum(self.cells[cell] for cell in stretch) for _, stretch in stretches]
            for other in sums[1:]:
                sat.add(sums[0] == other)
        elif kind == "sandwich":
            lows, highs = ([self.holding(cell, end) for cell in line] for end in (1, self.side))
            for i, j in itertools.permutations(range(self.side), 2):
                filling = cp_model.LinearExpr.sum(line[min(i, j) + 1 : max(i, j)])
                sat.add(filling == value).only_enforce_if([lows[i], highs[j]])
        elif kind == "quad":
            for digit, times in Counter(rule["digits"]).items():
                sat.add(sum(self.holding(cell, digit) for cell in line) >= times)
        elif kind not in ("distinct", "cage"):
            sys.exit(f"{kind} is not a known kind of rule")


def cpsat(board: Json) -> tuple[float, int | None]:
    """Seconds of solving, and the count of solutions up to two, unless it gives up."""
    model, solver = Model(board), cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_time_in_seconds = SECONDS
    seconds = 0.0
    for count in range(2):
        start = time.process_time()
        status = solver.solve(model.sat)
        seconds += time.process_time() - start
        if status != cp_model.OPTIMAL:
            return seconds, count if status == cp_model.INFEASIBLE else None
        model.sat.add_bool_or([~model.holding(cell, solver.value(cell)) for cell in model.cells])
    return seconds, 2


def sudokud(binary: str, lines: list[str]) -> tuple[float, list[int]]:
    """Seconds of CPU time, and each board's count of solutions."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = subprocess.run(
        [binary, "solve", "--format=jsonl"],
        input="\n".join(lines).encode(),
        env={**os.environ, "SUDOKUD_WORKERS": "1"},
        capture_output=True,
        check=True,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, [json.loads(line)["solution_count"] for line in run.stdout.splitlines()]


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    print("| Set | Boards | CP-SAT gave up | CP-SAT, ms a board | sudokud | Ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    for path in map(Path, sys.argv[2:]):
        lines = path.read_text().splitlines()[:BOARDS]
        ours, our_counts = sudokud(sys.argv[1], lines)
        times, counts = zip(*(cpsat(json.loads(line)) for line in lines), strict=True)
        if any(a not in (None, b) for a, b in zip(counts, our_counts, strict=True)):
            sys.exit(f"{path}: the verdicts differ")
        theirs, scale = sum(times), 1000 / len(lines)
        print(
            f"| `{path.stem}` | {len(lines)} | {counts.count(None)} | {theirs * scale:.1f} "
            f"| {ours * scale:.2f} | {theirs / ours:.0f}x |",
            flush=True,
        )


if __name__ == "__main__":
    main()
