"""Private daemons, and clients that cross into other processes."""

import os
import pickle
import signal
import socket
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import BINARY, EASY, Start, eventually

import sudokud


def socket_of(client: sudokud.Client) -> Path:
    return Path(client._link.daemons[0].channel().address.removeprefix("unix:"))


def process_at(path: Path) -> int:
    with socket.socket(socket.AF_UNIX) as peer:
        peer.connect(str(path))
        return struct.unpack("3i", peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]


def has_ended(process: int) -> bool:
    try:
        return ") Z " in Path(f"/proc/{process}/stat").read_text()
    except OSError:
        return True


def python(program: str, *arguments: str) -> subprocess.Popen:
    line = [sys.executable, "-c", program, *arguments]
    return subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_a_daemon_is_private_and_ends_with_its_client(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("SUDOKUD_TOKEN_FILE", "/nonexistent")
    monkeypatch.setenv("SUDOKUD_MAX_STREAMS", "7")
    # The thread that starts it may end first.
    with ThreadPoolExecutor() as threads:
        client = threads.submit(sudokud.local, workers=3).result()
    with client:
        assert (client.status().workers, client.status().limits.max_streams) == (3, 7)
        path = socket_of(client)
        process = process_at(path)
        assert path.parent.stat().st_mode & 0o777 == 0o700
    assert has_ended(process) and not path.parent.exists()
    with pytest.raises(ValueError, match="closed"):
        client.solve(EASY)


def test_a_daemon_ends_with_a_client_that_is_dropped() -> None:
    path = socket_of(sudokud.local(1))
    assert not path.parent.exists()


def test_a_daemon_ends_when_its_parent_is_killed_though_a_fork_lives_on() -> None:
    program = """
import os, sys, sudokud
client = sudokud.local(1)
address = client._link.daemons[0].channel().address
if os.fork():
    print(address.removeprefix("unix:"), flush=True)
    os.wait()
sys.stdin.read()
print(client.solve(sys.argv[1]).outcome[0], flush=True)
os._exit(0)
"""
    with python(program, EASY) as parent:
        path = Path(parent.stdout.readline().strip())
        process = process_at(path)
        parent.kill()
        eventually(lambda: has_ended(process) and not path.parent.exists())
        parent.stdin.close()
        assert parent.stdout.read() == "unique\n"


def test_a_daemon_that_dies_is_started_again() -> None:
    with sudokud.local(1) as client:
        client.solve(EASY)
        path = socket_of(client)
        os.kill(process_at(path), signal.SIGKILL)
        assert client.solve(EASY).outcome[0] == "unique"
        assert not path.parent.exists()


def test_unpickled_copies_share_a_daemon_of_their_own() -> None:
    with sudokud.local(1) as client:
        pickled, original = pickle.dumps(client), socket_of(client)
        client.solve(EASY)
        assert pickle.dumps(client) == pickled
    with pickle.loads(pickled) as first:
        shared = socket_of(first)
    with pickle.loads(pickled) as second:
        assert socket_of(second) == shared != original
        assert second.status().workers == 1


def test_clients_work_after_a_fork(start: Start) -> None:
    program = """
import os, signal, sys, sudokud
address, board = sys.argv[1:]
shared, private = sudokud.Client(address), sudokud.local(1)
for _ in range(6):
    shared.solve([board] * 100), private.solve(board)
    if not os.fork():
        signal.alarm(30)
        clients = sudokud.Client(address), shared, private
        print(*{client.solve([board] * 100).outcome[0] for client in clients}, flush=True)
        os._exit(0)
    os.wait()
"""
    with python(program, start().address, EASY) as parent:
        assert parent.stdout.read() == "unique\n" * 6


def test_a_deep_temporary_folder_still_gives_a_socket(
    monkeypatch: pytest.MonkeyPatch, tmp_path: Path
) -> None:
    deep = tmp_path / ("x" * 100)
    deep.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(deep))
    with sudokud.local(1) as client, sudokud.Client(f"unix://{socket_of(client)}") as other:
        assert other.solve(EASY).outcome[0] == "unique"


def test_a_daemon_that_cannot_start_says_why(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("SUDOKUD_BINARY", "/nonexistent")
    with pytest.raises(FileNotFoundError, match="SUDOKUD_BINARY"):
        sudokud.local()
    monkeypatch.setenv("SUDOKUD_BINARY", BINARY)
    monkeypatch.setenv("SUDOKUD_MAX_MEMORY", "plenty")
    with pytest.raises(sudokud.Error, match="did not start.*plenty"):
        sudokud.local()
