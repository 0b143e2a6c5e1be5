"""Real daemons on loopback. `SUDOKUD_BINARY` names the binary, if it is not on the PATH."""

import json
import os
import subprocess
import threading
import time
from collections.abc import Callable, Iterator

import numpy as np
import pytest
from numpy.typing import NDArray

import sudokud

BINARY = os.environ.get("SUDOKUD_BINARY", "sudokud")

EASY = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79"
SOLUTION = "534678912672195348198342567859761423426853791713924856961537284287419635345286179"
HARD = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."
SMALL = "1.....2..3.....4"
SMALL_SOLUTION = "1243342143122134"
# Backtracking on this board outlasts any test.
STALLER = ".....5.8....6.1.43..........1.5........1.6...3.......553.....61........4........."


class Daemon:
    def __init__(self, *flags: str) -> None:
        ports = {"SUDOKUD_LISTEN": "127.0.0.1:0", "SUDOKUD_METRICS_LISTEN": "off"}
        self.process = subprocess.Popen(
            [BINARY, "serve", "--log-format=json", *flags],
            env={**os.environ, **ports, "RUST_LOG": "info"},
            stderr=subprocess.PIPE,
        )
        log = self.process.stderr
        events = (json.loads(line)["fields"] for line in log)
        self.address = next(event["address"] for event in events if "address" in event)
        threading.Thread(target=log.read, daemon=True).start()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


Start = Callable[..., Daemon]


@pytest.fixture
def start() -> Iterator[Start]:
    daemons = []

    def start(*flags: str) -> Daemon:
        daemons.append(Daemon(*flags))
        return daemons[-1]

    yield start
    for daemon in daemons:
        daemon.kill()


@pytest.fixture
def client(start: Start) -> Iterator[sudokud.Client]:
    with sudokud.Client(start().address) as client:
        yield client


def eventually(holds: Callable[[], object]) -> None:
    give_up = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < give_up
        time.sleep(0.01)


def command(*arguments: object, text: str = "") -> list[dict]:
    """The records that the command writes."""
    line = [BINARY, *map(str, arguments), "--format=jsonl"]
    done = subprocess.run(line, input=text, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return [json.loads(record) for record in done.stdout.splitlines()]


def digits(text: str) -> NDArray[np.uint8]:
    return np.array([int(symbol, 36) for symbol in text.replace(".", "0")], np.uint8)


def relabelled(count: int) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """EASY with its digits renamed in `count` ways, and the solutions."""
    names = np.zeros((count, 10), np.uint8)
    names[:, 1:] = np.arange(1, 10)
    names[:, 1:] = np.random.default_rng(1).permuted(names[:, 1:], axis=1)
    return names.take(digits(EASY), axis=1), names.take(digits(SOLUTION), axis=1)
