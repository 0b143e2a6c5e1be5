import pickle
import socket
import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import numpy as np
import pytest
from conftest import EASY, STALLER, Daemon, Start, digits, eventually, relabelled

from sudokud import Client, Error, _generate, _link, proto
from sudokud._boards import Source


def answered(daemon: Daemon) -> int:
    with Client(daemon.address) as client:
        return sum(total.boards for total in client.status().totals)


def break_midway(monkeypatch: pytest.MonkeyPatch, daemon: Daemon, act: Callable) -> None:
    """Calls `act` once, when `daemon` has answered the first 100,000 boards or so."""
    pack, once = Source.pack, threading.Lock()

    def pausing(source: Source, start: int, stop: int) -> bytes:
        if start > 100_000 and once.acquire(blocking=False):
            eventually(lambda: answered(daemon) == start)
            act()
        return pack(source, start, stop)

    monkeypatch.setattr(Source, "pack", pausing)


def restart_at_first_pause(monkeypatch: pytest.MonkeyPatch, start: Start, daemon: Daemon) -> None:
    pause, once = _link.Pause, threading.Lock()

    def restarting(seconds: float) -> _link.Pause:
        if once.acquire(blocking=False):
            start(f"--listen={daemon.address}")
        return pause(seconds)

    monkeypatch.setattr(_link, "Pause", restarting)


@pytest.mark.parametrize("how", ["kill", "terminate"])
def test_another_daemon_gets_only_what_a_lost_one_left(
    start: Start, monkeypatch: pytest.MonkeyPatch, how: str
) -> None:
    first, second = start(), start()
    boards, solutions = relabelled(200_000)
    boards[-1, :2], solutions[-1] = 5, 0
    break_midway(monkeypatch, first, lambda: (getattr(first.process, how)(), first.process.wait()))
    with Client([first.address, second.address]) as client:
        solved = client.solve(boards)
    assert np.array_equal(solved.solutions, solutions)
    assert [(at, it.index) for at, it in solved.details.items()] == [(199_999, 199_999)]
    assert 0 < answered(second) < len(boards)


def test_a_job_waits_for_its_daemon_to_restart(
    start: Start, monkeypatch: pytest.MonkeyPatch
) -> None:
    daemon = start()
    boards, solutions = relabelled(200_000)
    break_midway(monkeypatch, daemon, lambda: (daemon.kill(), start(f"--listen={daemon.address}")))
    with Client(daemon.address, retry_for=60) as client:
        assert np.array_equal(client.solve(boards).solutions, solutions)


def test_a_daemon_that_stays_away_is_given_up(start: Start) -> None:
    daemon = start()
    with Client(daemon.address, retry_for=0.2) as client:
        client.status()
        daemon.kill()
        with pytest.raises(Error, match=f"{daemon.address}: .*UNAVAILABLE"):
            client.solve(EASY)


def test_an_address_that_never_answered_is_not_waited_for() -> None:
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        client = Client(f"127.0.0.1:{unheard.getsockname()[1]}", retry_for=float("inf"))
        with client, pytest.raises(Error, match="UNAVAILABLE"):
            client.solve(EASY)


@pytest.mark.parametrize("count", [1, 1000])
def test_a_daemon_that_dies_before_the_first_result_is_waited_for(
    start: Start, monkeypatch: pytest.MonkeyPatch, count: int
) -> None:
    daemon, pack, once = start(), Source.pack, threading.Lock()

    def killing(source: Source, start: int, stop: int) -> bytes:
        if once.acquire(blocking=False):
            daemon.kill()
        return pack(source, start, stop)

    monkeypatch.setattr(Source, "pack", killing)
    restart_at_first_pause(monkeypatch, start, daemon)
    with Client(daemon.address) as client:
        assert set(client.solve([EASY] * count).outcome) == {"unique"}


def test_a_stated_wait_holds_for_a_daemon_that_is_not_up_yet(
    start: Start, monkeypatch: pytest.MonkeyPatch
) -> None:
    daemon = start()
    daemon.kill()
    restart_at_first_pause(monkeypatch, start, daemon)
    with Client(daemon.address, retry_for=60) as client:
        assert client.solve(EASY).outcome[0] == "unique"


def test_few_boards_need_no_stream(start: Start) -> None:
    address = start("--max-streams=1").address
    with (
        Client(address, retry_for=0) as client,
        ThreadPoolExecutor() as threads,
        Client(address) as hog,
    ):
        threads.submit(hog.generate, 100, box=(4, 4), difficulty="expert")
        eventually(lambda: client.status().load.open_streams)
        assert client.solve([EASY] * 2).outcome[1] == "unique"
        assert client.validate(EASY).valid[0]
        assert len(client.generate(2)) == 2


def test_generating_carries_on_with_its_seed_on_another_daemon(
    start: Start, monkeypatch: pytest.MonkeyPatch
) -> None:
    first, second, write = start(), start(), _generate._Writer.write

    def killing(writer: _generate._Writer, puzzles: list) -> None:
        first.kill()
        write(writer, puzzles)

    monkeypatch.setattr(_generate._Writer, "write", killing)
    with Client([first.address, second.address]) as client:
        made = client.generate(5000, side=6)
        assert client.status().clients[0].boards in range(1, 5000)
        assert np.array_equal(client.generate(5000, side=6, seed=made.seed).puzzles, made.puzzles)


def test_a_full_daemon_is_asked_again(start: Start) -> None:
    address = start("--max-streams=1").address
    with Client(address, retry_for=60) as client, ThreadPoolExecutor() as threads:
        with Client(address) as hog:
            threads.submit(hog.solve, [STALLER] * 100, algorithm="backtracking", timeout_ms=60_000)
            eventually(lambda: client.status().load.open_streams)
            waiting = threads.submit(client.solve, [EASY] * 100)
            eventually(lambda: client.status().clients[0].rejected)
        assert waiting.result().outcome[0] == "unique"


def test_requests_fit_the_daemons_limit(start: Start) -> None:
    boards, solutions = relabelled(100)
    with Client(start("--max-message-bytes=1024").address) as client:
        assert np.array_equal(client.solve(boards).solutions, solutions)
        assert client.validate(boards, solutions).valid.all()


def test_a_deadline_stops_the_work(client: Client) -> None:
    with pytest.raises(Error) as failure:
        client.solve(STALLER, algorithm="backtracking", timeout_ms=60_000, deadline=0.2)
    assert failure.value.code == grpc.StatusCode.DEADLINE_EXCEEDED
    eventually(lambda: client.status().load.busy_workers == 0)


def test_a_fault_in_packing_is_raised_as_itself(
    client: Client, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(Source, "pack", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        client.solve([digits(EASY)])


def test_any_unary_call_can_be_made(client: Client) -> None:
    hint = client.call(proto.ExplainRequest(board=proto.Board(cells=EASY), step_limit=1))
    assert (len(hint.steps), hint.ending) == (1, proto.ENDING_STEP_LIMIT)
    with pytest.raises(TypeError, match="GenerateRequest"):
        client.call(proto.GenerateRequest())


def test_the_token_the_name_and_the_certificates_are_sent(start: Start, tmp_path: Path) -> None:
    cert, key, token = (tmp_path / name for name in ("cert.pem", "key.pem", "token"))
    token.write_text("open-sesame\n")
    make = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    )
    subprocess.run([*make.split(), "-keyout", key, "-out", cert], check=True, capture_output=True)
    flags = {"tls-cert": cert, "tls-key": key, "tls-client-ca": cert, "token-file": token}
    address = start(*(f"--{flag}={path}" for flag, path in flags.items())).address
    tls = {"tls_ca": cert, "tls_cert": cert, "tls_key": key}

    with Client(address, token=token.read_text(), name="notebook", **tls) as client:
        assert client.solve(EASY).outcome[0] == "unique"
        assert [(it.name, it.boards) for it in client.status().clients] == [("notebook", 1)]
        pickled = pickle.dumps(client)
    with pickle.loads(pickled) as copy:
        assert copy.solve(EASY).outcome[0] == "unique"
    with Client(address, **tls) as client, pytest.raises(Error, match="needs a token"):
        client.solve(EASY)
    with pytest.raises(ValueError, match="write https://"):
        Client(f"http://{address}", **tls)
