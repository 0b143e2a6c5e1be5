"""Sends a file's boards one to a message, and stops reading for a while midway.

The daemon holds the stream back meanwhile, and no board is lost.

    python examples/python/slow_reader.py HOST:PORT FILE
"""

import sys
import time
from pathlib import Path

import grpc

from client import solve_all
from sudoku.v1.sudoku_pb2_grpc import SudokuServiceStub

PAUSE_SECONDS = 5


def main(server: str, file: str) -> None:
    puzzles = Path(file).read_text(encoding="ascii").split()
    with grpc.insecure_channel(server) as channel:
        for result in solve_all(SudokuServiceStub(channel), puzzles, per_request=1):
            print(result.solution)
            if result.index == len(puzzles) // 2:
                time.sleep(PAUSE_SECONDS)


if __name__ == "__main__":
    main(*sys.argv[1:])
