"""Makes each of the four main calls to a sudokud daemon.

    pip install -r examples/python/requirements.txt
    examples/python/generate.sh
    sudokud serve &
    python examples/python/client.py examples/puzzles.txt

Solutions go to standard output, and everything else to standard error.
"""

import argparse
import itertools
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import grpc

from sudoku.v1 import sudoku_pb2 as pb
from sudoku.v1.sudoku_pb2_grpc import SudokuServiceStub

PUZZLE = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79"
DEADLINE_SECONDS = 15.0


def solve_all(
    stub: SudokuServiceStub, puzzles: Iterable[str], per_request: int = 1000
) -> Iterator[pb.SolveResult]:
    """Yields a result for each puzzle, in order.

    grpcio draws on the requests from a thread of its own, so boards go out while
    results come in. A client that sent everything before it read would stall.
    Python pays for each message, so a request should hold many boards.
    """

    def requests() -> Iterator[pb.SolveBatchRequest]:
        boards = (pb.Board(cells=cells) for cells in puzzles)
        while some := list(itertools.islice(boards, per_request)):
            yield pb.SolveBatchRequest(boards=some)

    responses = stub.SolveBatch(requests())
    try:
        for response in responses:
            yield from response.results
    finally:
        # Stops the daemon's work if the caller leaves early.
        responses.cancel()


def outcome(value: "pb.Outcome.ValueType") -> str:
    return pb.Outcome.Name(value).removeprefix("OUTCOME_").lower()


def note(text: str) -> None:
    print(text, file=sys.stderr)


def run(stub: SudokuServiceStub, puzzles: Iterable[str]) -> None:
    mistake = pb.ValidateRequest(board=pb.Board(cells="535" + PUZZLE[3:]))
    verdict = stub.Validate(mistake, timeout=DEADLINE_SECONDS)
    note(f"Validate: valid={verdict.valid}, {verdict.detail}")

    request = pb.SolveRequest(board=pb.Board(cells=PUZZLE))
    result = stub.Solve(request, timeout=DEADLINE_SECONDS).result
    note(f"Solve: {outcome(result.outcome)}, {result.solution}")

    for result in solve_all(stub, puzzles):
        recursions = result.stats.recursion_count
        print(result.solution or "-", outcome(result.outcome), recursions)
        if result.detail:
            note(f"SolveBatch: board {result.index + 1}: {result.detail}")

    status = stub.GetStatus(pb.GetStatusRequest(), timeout=DEADLINE_SECONDS)
    boards = sum(total.boards for total in status.totals)
    note(f"GetStatus: sudokud {status.version} has answered {boards} boards")


def main() -> int:
    parser = argparse.ArgumentParser(description="Calls a sudokud daemon.")
    parser.add_argument("file", type=Path, help="boards, one a line; # is a comment")
    parser.add_argument("--server", default="127.0.0.1:50051", metavar="HOST:PORT")
    args = parser.parse_args()
    try:
        with (
            args.file.open(encoding="utf-8-sig", errors="replace") as file,
            grpc.insecure_channel(args.server) as channel,
        ):
            lines = (line.partition("#")[0].strip() for line in file)
            run(SudokuServiceStub(channel), filter(None, lines))
    except OSError as error:
        note(str(error))
        return 2
    except grpc.RpcError as error:
        note(f"{args.server}: {error.code().name}: {error.details()}")
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
