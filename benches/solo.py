"""Times the generating of 9x9 variants beside Solo, from Debian's `sgt-puzzles`.

    python3 benches/solo.py SUDOKUD [--count N]

Each figure is the processor time of a whole command on one thread, the best of three runs in turn.
"""

import argparse
import os
import resource
import subprocess

X = ["--rule=diagonal,antidiagonal"]
KILLER = ["--style=killer"]
JIGSAW = ["--style=jigsaw"]

# A name, our flags and Solo's parameters, for each style.
STYLES = [("Killer", KILLER, "3x3k"), ("Jigsaw", JIGSAW, "9j"), ("X", X, "3x3x")]
# Our difficulty, and Solo's level and its letter.
CLASSES = [("easy", "Basic", "b"), ("intermediate", "Intermediate", "i"), ("hard", "Advanced", "a")]


def milliseconds(command: list[str], count: int) -> float:
    """The time for each of the `count` puzzles that a command prints."""
    path = os.environ["PATH"] + ":/usr/games"
    environment = {**os.environ, "PATH": path, "SUDOKUD_WORKERS": "1"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert len(done.stdout.splitlines()) == count, command
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000 / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sudokud")
    parser.add_argument("--count", type=int, default=40, help="puzzles in each run")
    args = parser.parse_args()

    print("| Puzzle | Solo's level | sudokud | Solo | Ratio |")
    print("|---|---|--:|--:|--:|")
    for name, flags, parameters in STYLES:
        for difficulty, level, letter in CLASSES:
            generate = [args.sudokud, "generate", *flags, f"--difficulty={difficulty}", "-fjsonl"]
            commands = [
                [*generate, f"--count={args.count}"],
                ["sgt-solo", "--generate", str(args.count), f"{parameters}d{letter}"],
            ]
            runs = [[milliseconds(command, args.count) for command in commands] for _ in range(3)]
            ours, solo = (min(times) for times in zip(*runs, strict=True))
            print(
                f"| {name}, {difficulty} | {level} | {ours:.2g} | {solo:.3g} | {solo / ours:.1f}x |"
            )


if __name__ == "__main__":
    main()
