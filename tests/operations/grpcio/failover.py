"""Calls Solve at one or more addresses through one channel, until its standard input closes.

When one daemon drains, the channel moves to another, and no call fails.

    python failover.py IP:PORT...
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import grpc

from sudokud.proto import OUTCOME_UNIQUE, Board, SolveRequest, SolveResponse

CALLERS = 4
REQUEST = SolveRequest(board=Board(cells="1.....2..3.....4"))


def keep_calling(channel: grpc.Channel, stop: Event) -> int:
    solve = channel.unary_unary(
        "/sudoku.v1.SudokuService/Solve", SolveRequest.SerializeToString, SolveResponse.FromString
    )
    solved = 0
    while not stop.is_set():
        solved += solve(REQUEST, timeout=30).result.outcome == OUTCOME_UNIQUE
    return solved


def main(*servers: str) -> None:
    # The authority that grpcio makes of a list of addresses is not a valid one.
    options = [("grpc.default_authority", "sudokud")]
    stop = Event()
    with (
        grpc.insecure_channel("ipv4:" + ",".join(servers), options) as channel,
        ThreadPoolExecutor(CALLERS) as threads,
    ):
        callers = [threads.submit(keep_calling, channel, stop) for _ in range(CALLERS)]
        sys.stdin.read()
        stop.set()
        print(sum(caller.result() for caller in callers))


if __name__ == "__main__":
    main(*sys.argv[1:])
