"""Compares the processor time of `sudokud solve FILE --output OUT` for each layout of FILE.

    python benches/layouts.py SUDOKUD CORPUS

CORPUS has a 9x9 puzzle on each line, and easy ones show most of the reader. The figures are the
medians of interleaved runs, with the embedded daemon counted.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

BOARDS = 500_000
RUNS = 7
BORDER = "+-------+-------+-------+\n"


@dataclass
class Layout:
    name: str
    write: Callable[[int, str], str]
    header: str = ""


def pieces(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(0, len(text), size)]


def framed(board: str) -> str:
    rows = [f"| {' | '.join(map(' '.join, pieces(row, 3)))} |\n" for row in pieces(board, 9)]
    return BORDER + "".join("".join(rows[top : top + 3]) + BORDER for top in (0, 3, 6)) + "\n"


LAYOUTS = [
    Layout("lines", lambda _, board: f"{board}\n"),
    Layout("CSV", lambda index, board: f"{index},{board}\n", "id,puzzle\n"),
    Layout(
        "CSV, a column for each cell",
        lambda _, board: ",".join(board) + "\n",
        ",".join(f"c{cell}" for cell in range(81)) + "\n",
    ),
    Layout("JSON Lines", lambda index, board: f'{{"id":{index},"puzzle":"{board}"}}\n'),
    Layout("grids", lambda _, board: "\n".join(pieces(board, 9)) + "\n\n"),
    Layout("framed grids", lambda _, board: framed(board)),
]


def solve(sudokud: str, file: Path, output: Path, *flags: str) -> float:
    """The processor seconds of a job, which must find every board."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sudokud, "solve", str(file), "--output", str(output), *flags]
    summary = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if not summary.startswith(f"{BOARDS} boards"):
        sys.exit(f"{file.name}: expected {BOARDS} boards, but the job says: {summary}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(sudokud: str, corpus: str) -> None:
    boards = Path(corpus).read_text(encoding="ascii").split()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = {layout.name: folder / layout.name for layout in LAYOUTS}
        for layout in LAYOUTS:
            with files[layout.name].open("w", encoding="ascii") as file:
                file.write(layout.header)
                file.writelines(map(layout.write, range(BOARDS), islice(cycle(boards), BOARDS)))
        files["the results of solve -f jsonl"] = results = folder / "results"
        solve(sudokud, files["lines"], results, "--format=jsonl")

        seconds: dict[str, list[float]] = {name: [] for name in files}
        for _ in range(RUNS):
            for name, path in files.items():
                seconds[name].append(solve(sudokud, path, folder / "out"))
    print(f"{'layout':<30}{'microseconds a board':>22}{'ratio to lines':>16}")
    for name, times in seconds.items():
        median = statistics.median(times)
        ratio = median / statistics.median(seconds["lines"])
        print(f"{name:<30}{median * 1e6 / BOARDS:>22.2f}{ratio:>16.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
