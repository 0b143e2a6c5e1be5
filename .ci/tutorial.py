"""Runs the commands of the README and the tutorial, and checks the output that they show.

Usage: python3 .ci/tutorial.py SUDOKUD, with curl, grpcurl and a Python that has clients/python.

Each `sh` block is run as it stands, but on free ports. If a `text` block comes next, its lines must
be among those printed, in order. Times and counts vary, so only a board's digits must match.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = ["README.md", "docs/tutorial.md"]

STEP = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
# Other steps of .ci/run build and install.
INSTALLS = re.compile(r"^(cargo|pip) ", re.MULTILINE)
SHORT_NUMBER = re.compile(r"\b\d{1,15}\b")

ANY_PORT = "127.0.0.1:0"
# The addresses in the manual, by their fields in the daemon's first line of log.
ADDRESSES = {
    "address": "127.0.0.1:50051",
    "metrics_address": "127.0.0.1:9464",
    "http_address": "127.0.0.1:8080",
}


@contextmanager
def serving(command: str) -> Iterator[dict[str, str]]:
    """Runs a `sudokud serve`, and gives the real address for each one in the manual."""
    command = command.replace(ADDRESSES["http_address"], ANY_PORT)
    settings = {"SUDOKUD_LISTEN": ANY_PORT, "SUDOKUD_METRICS_LISTEN": ANY_PORT, "RUST_LOG": "info"}
    with subprocess.Popen(
        ["bash", "-c", f"exec {command}"],
        env=os.environ | settings,
        stderr=subprocess.PIPE,
        text=True,
    ) as daemon:
        try:
            assert daemon.stderr
            line = daemon.stderr.readline()
            fields = dict(re.findall(r"(\w+)=(\S+)", line))
            if not fields.keys() >= ADDRESSES.keys():
                sys.exit(f"the daemon did not start on three ports: {line}")
            yield {shown: fields[field] for field, shown in ADDRESSES.items()}
        finally:
            daemon.terminate()
            daemon.communicate()


def outline(line: str) -> list[str]:
    return SHORT_NUMBER.sub("N", line).split()


def check(command: str, shown: str) -> None:
    run = subprocess.run(
        ["bash", "-e", "-c", command],
        check=False,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if run.returncode != 0:
        sys.exit(f"{command}\nexited with status {run.returncode}:\n{run.stdout}")
    printed = map(outline, run.stdout.splitlines())
    for line in shown.splitlines():
        if line.strip() != "..." and outline(line) not in printed:
            sys.exit(f"{command}\ndid not print\n{line}\nbut:\n{run.stdout}")


def follow(page: str) -> None:
    steps = STEP.findall((ROOT / page).read_text(encoding="utf-8"))
    steps = [(command, shown) for command, shown in steps if not INSTALLS.search(command)]
    if not steps:
        sys.exit(f"{page} has no command")
    with ExitStack() as daemons:
        addresses: dict[str, str] = {}
        for command, shown in steps:
            if command.startswith("sudokud serve"):
                addresses = daemons.enter_context(serving(command))
                continue
            for address in ADDRESSES.values():
                if address in command:
                    command = command.replace(address, addresses[address])
            check(command, shown)
    print(f"{page}: {len(steps)} steps work")


def main() -> None:
    binary = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "target").mkdir()
        (scratch / "examples").symlink_to(ROOT / "examples")
        (scratch / "sudokud").symlink_to(binary)
        os.environ["PATH"] = f"{scratch}:{os.environ['PATH']}"
        os.chdir(scratch)
        for page in PAGES:
            follow(page)


if __name__ == "__main__":
    main()
