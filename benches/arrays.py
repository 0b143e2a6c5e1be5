"""Times the Python package beside `sudokud solve --server`, on the same boards and one daemon.

    python benches/arrays.py SUDOKUD FILE [COUNT]

FILE has a 9x9 board on each line, and is repeated up to COUNT boards, by default a million. The
command reads them from a file and writes to /dev/null. Times are medians of interleaved runs.
It also times `validate` of one board beside the same through `call`.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import sudokud
from sudokud import proto

RUNS = 7
SMALL_RUNS = 5000
MIB = 1 << 20


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def weigh(client: sudokud.Client, boards: NDArray[np.uint8]) -> None:
    """Prints how far the first call raises the peak resident size, beyond what it returns."""
    before = peak_bytes()
    solved = client.solve(boards)
    arrays = sum(it.nbytes for it in vars(solved).values() if isinstance(it, np.ndarray))
    beyond = peak_bytes() - before - arrays
    print(f"results {arrays / MIB:.0f} MiB, and {beyond / MIB:.0f} MiB more at the peak")


def compare(binary: str, address: str, lines: list[bytes], count: int) -> None:
    cells = np.frombuffer(b"".join(lines).replace(b".", b"0"), np.uint8) - np.uint8(ord("0"))
    boards = np.resize(cells, (count, 9, 9))
    with sudokud.Client(address) as client, tempfile.NamedTemporaryFile() as file:
        weigh(client, boards)
        file.writelines(lines[at % len(lines)] + b"\n" for at in range(count))
        file.flush()
        command = [binary, "solve", file.name, f"--server=http://{address}"]

        def run() -> None:
            subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)

        times = [(seconds(lambda: client.solve(boards)), seconds(run)) for _ in range(RUNS)]
    ours, theirs = (statistics.median(column) for column in zip(*times, strict=True))
    print(f"package {ours:.3f} s, command {theirs:.3f} s, ratio {ours / theirs:.2f}")


def compare_one(address: str, puzzle: str) -> None:
    with sudokud.Client(address) as client:
        solved = client.solve(puzzle)
        answer = solved.columns()["solution"][0]
        board = np.array([int(cell) for cell in puzzle.replace(".", "0")]).reshape(1, 9, 9)

        def call() -> None:
            client.call(proto.ValidateRequest(board=proto.Board(cells=puzzle), answer=answer))

        ways: dict[str, Callable[[], object]] = {
            "call": call,
            "strings": lambda: client.validate(puzzle, answer),
            "arrays": lambda: client.validate(board, solved.solutions),
        }
        times = np.median([[seconds(way) for way in ways.values()] for _ in range(SMALL_RUNS)], 0)
    for name, median in zip(ways, times, strict=True):
        print(f"one board, {name}: {median * 1e6:.0f} us, ratio {median / times[0]:.2f}")


def main(binary: str, file: str, count: str = "1000000") -> None:
    serve = [binary, "serve", "--listen=127.0.0.1:0", "--metrics-listen=off", "--log-format=json"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE) as daemon:
        try:
            assert daemon.stderr is not None
            address = json.loads(daemon.stderr.readline())["fields"]["address"]
            lines = Path(file).read_bytes().split()
            compare(binary, address, lines, int(count))
            compare_one(address, lines[0].decode())
        finally:
            daemon.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
