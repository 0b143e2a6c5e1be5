"""Sends a file's boards one to a message, and stops reading for a while midway.

The daemon holds the stream back meanwhile, and no board is lost.

    python slow_reader.py HOST:PORT FILE
"""

import sys
import time
from pathlib import Path

import grpc

from sudokud.proto import Board, SolveBatchRequest, SolveBatchResponse

PAUSE_SECONDS = 5


def main(server: str, file: str) -> None:
    puzzles = Path(file).read_text(encoding="ascii").split()
    with grpc.insecure_channel(server) as channel:
        solve = channel.stream_stream(
            "/sudoku.v1.SudokuService/SolveBatch",
            SolveBatchRequest.SerializeToString,
            SolveBatchResponse.FromString,
        )
        responses = solve(SolveBatchRequest(boards=[Board(cells=cells)]) for cells in puzzles)
        for result in (result for response in responses for result in response.results):
            print(result.solution)
            if result.index == len(puzzles) // 2:
                time.sleep(PAUSE_SECONDS)


if __name__ == "__main__":
    main(*sys.argv[1:])
