"""Times `sudokud solve --score` beside another rater, in each band of a table of rated boards.

    python benches/raters.py TABLE SUDOKUD PEER [ARGUMENT...]

TABLE has a board and its rating on each line. PEER reads boards on its standard input. Both run on
one thread, and the figures are each one's best processor time of the interleaved runs.
"""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

BANDS = (4.4, 6.1, 7.5, 9.0, 10.1)
RUNS = 3

# A band is repeated until it has this many boards, over its top rating to the fifth power, so that
# starting a process counts for little.
BOARDS = 15_000_000


def run(command: list[str], boards: str) -> tuple[float, str]:
    """The processor seconds that a command takes, and its output."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = os.environ | {"SUDOKUD_WORKERS": "1"}
    output = subprocess.run(
        command, input=boards, env=environment, capture_output=True, text=True, check=True
    ).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output


def main(table: str, sudokud: str, *peer: str) -> None:
    rows = [line.split() for line in Path(table).read_text(encoding="ascii").splitlines()]
    ours = [sudokud, "solve", "--score", "--format=jsonl", "--timeout=60s"]
    print("to    boards  equal  sudokud ms  peer ms  ratio")
    for lowest, highest in zip((0.0, *BANDS), BANDS, strict=False):
        band = [(board, float(score)) for board, score in rows if lowest < float(score) <= highest]
        band *= max(1, round(BOARDS / highest**5 / len(band)))
        boards = "".join(f"{board}\n" for board, _ in band)
        times = [(run(ours, boards), run(list(peer), boards)[0]) for _ in range(RUNS)]
        own = min(seconds for (seconds, _), _ in times) * 1000 / len(band)
        other = min(seconds for _, seconds in times) * 1000 / len(band)
        scores = [json.loads(line)["score"] for line in times[0][0][1].splitlines()]
        equal = sum(score == rated for score, (_, rated) in zip(scores, band, strict=True))
        print(f"{highest:<5}{len(band):>7}{equal:>7}{own:>12.3f}{other:>9.3f}{other / own:>7.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
