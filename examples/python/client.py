"""Makes each of the four main calls to a sudokud daemon.

    pip install ./clients/python
    sudokud serve &
    python examples/python/client.py examples/puzzles.txt

Solutions go to standard output, and everything else to standard error.
"""

import argparse
import sys
from pathlib import Path

import sudokud
from sudokud import proto

PUZZLE = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79"


def note(text: str) -> None:
    print(text, file=sys.stderr)


def run(client: sudokud.Client, puzzles: list[str]) -> None:
    verdict = client.call(proto.ValidateRequest(board=proto.Board(cells="535" + PUZZLE[3:])))
    note(f"Validate: valid={verdict.valid}, {verdict.detail}")

    result = client.call(proto.SolveRequest(board=proto.Board(cells=PUZZLE))).result
    note(f"Solve: {result.solution}")

    solved = client.solve(puzzles)
    solutions = solved.columns()["solution"]
    for index, solution in enumerate(solutions):
        print(solution or "-", solved.outcome[index], solved.recursion_count[index])
    for index, result in solved.details.items():
        note(f"SolveBatch: board {index + 1}: {result.detail}")

    status = client.status()
    boards = sum(total.boards for total in status.totals)
    note(f"GetStatus: sudokud {status.version} has answered {boards} boards")


def main() -> int:
    parser = argparse.ArgumentParser(description="Calls a sudokud daemon.")
    parser.add_argument("file", type=Path, help="boards, one a line; # is a comment")
    parser.add_argument("--server", default="127.0.0.1:50051", metavar="HOST:PORT")
    args = parser.parse_args()
    try:
        text = args.file.read_text(encoding="utf-8-sig", errors="replace")
        lines = (line.partition("#")[0].strip() for line in text.splitlines())
        with sudokud.Client(args.server) as client:
            run(client, [line for line in lines if line])
    except (OSError, ValueError, sudokud.Error) as error:
        note(str(error))
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
