"""A daemon that belongs to this process, and ends with it."""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import weakref
from importlib import metadata
from pathlib import Path
from typing import Any, TypeAlias

import grpc

from ._error import Error

_Child: TypeAlias = "subprocess.Popen[bytes]"

# Nothing is ever written to the watcher's input, so `read` returns when this process dies,
# however it dies. The watcher then kills its process group: itself and the daemon.
_WATCHER = 'read -r line; rm -rf -- "$1"; kill -s KILL 0'

# A socket's path has at most 103 bytes on some systems, and ours adds 24 to the folder's.
_LONGEST_TEMPORARY_FOLDER = 79

_START_SECONDS = 60.0
_POLL_SECONDS = 0.002

# Held while a daemon starts and across a fork, so that a child knows of every pipe it inherits.
_lock = threading.RLock()
_started: "weakref.WeakSet[_Process]" = weakref.WeakSet()
_shared: dict[int | None, "Private"] = {}


class Private:
    """Starts a daemon when one is needed: at first, after one has died, and in a new process."""

    def __init__(self, workers: int | None, is_shared: bool = False) -> None:
        if workers is not None and workers < 1:
            raise ValueError(f"workers: {workers} is not at least 1")
        self._workers = workers
        self._is_shared = is_shared
        self._process: _Process | None = None

    def address(self) -> str:
        with _lock:
            if self._process is None or not self._process.is_running():
                self._process = _Process(self._workers)
            return self._process.address

    def close(self) -> None:
        if self._process is not None and not self._is_shared:
            self._process.stop()

    def __reduce__(self) -> tuple[Any, ...]:
        return _shared_private, (self._workers,)


def _shared_private(workers: int | None) -> Private:
    """A worker may unpickle its client for every task, so all the copies share one daemon."""
    return _shared.setdefault(workers, Private(workers, is_shared=True))


class _Process:
    """One run of the daemon, on a socket in a folder that only this user can enter."""

    def __init__(self, workers: int | None) -> None:
        command = [_binary(), "serve", "--metrics-listen=off"]
        if workers is not None:
            command.append(f"--workers={workers}")
        is_too_deep = len(os.fsencode(tempfile.gettempdir())) > _LONGEST_TEMPORARY_FOLDER
        folder = Path(tempfile.mkdtemp(prefix="sudokud-", dir="/tmp" if is_too_deep else None))
        path, log = folder / "socket", folder / "log"
        self.address = f"unix:{path}"

        # A group of their own also keeps a terminal's Ctrl-C from them.
        watcher = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHER, "sudokud-watcher", folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.defpath + os.pathsep + os.environ.get("PATH", "")},
            process_group=0,
        )
        daemons: list[_Child] = []
        self.stop = weakref.finalize(self, _stop, watcher, daemons, folder, os.getpid())
        _started.add(self)
        try:
            with log.open("wb") as errors:
                self._daemon = subprocess.Popen(
                    [*command, f"--listen={self.address}"],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=errors,
                    env=_environment(),
                    process_group=watcher.pid,
                )
            daemons.append(self._daemon)
            if not self._comes_to_listen(path):
                said = log.read_text(errors="replace").strip() or "it gave no reason"
                raise Error(f"{command[0]} did not start: {said}", grpc.StatusCode.UNAVAILABLE)
        except BaseException:
            self.stop()
            raise

    def is_running(self) -> bool:
        return self.stop.alive and self._daemon.poll() is None

    def _comes_to_listen(self, path: Path) -> bool:
        give_up = time.monotonic() + _START_SECONDS
        while self.is_running() and time.monotonic() < give_up:
            with socket.socket(socket.AF_UNIX) as probe:
                if probe.connect_ex(str(path)) == 0:
                    return True
            time.sleep(_POLL_SECONDS)
        return False


def _stop(watcher: _Child, daemons: list[_Child], folder: Path, owner: int) -> None:
    if os.getpid() == owner:
        # This works even if the watcher is gone, or native code has forked with a copy of its pipe.
        for child in [*daemons, watcher]:
            child.kill()
            child.wait()
        shutil.rmtree(folder, ignore_errors=True)
    else:
        # After a fork they are the parent's. This tells Popen so, and it does not warn of them.
        for child in [*daemons, watcher]:
            child.poll()
    assert watcher.stdin is not None
    watcher.stdin.close()


def _binary() -> str:
    if stated := os.environ.get("SUDOKUD_BINARY"):
        if found := shutil.which(stated):
            return found
        raise FileNotFoundError(f"SUDOKUD_BINARY: {stated!r} is not a program")
    try:
        files = metadata.files("sudokud-bin") or []
    except metadata.PackageNotFoundError:
        files = []
    for file in files:
        if file.name == "sudokud" and (found := shutil.which(os.path.normpath(str(file.locate())))):
            return found
    if found := shutil.which("sudokud"):
        return found
    raise FileNotFoundError(
        "no daemon to run: install the sudokud-bin wheel, put sudokud on the PATH, "
        "or set SUDOKUD_BINARY"
    )


def _environment() -> dict[str, str]:
    """Settings that are meant for a shared daemon would open ports or demand tokens."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name.startswith("SUDOKUD_MAX_") or not name.startswith(("SUDOKUD_", "OTEL_"))
    }
    return {**kept, "RUST_LOG": "error"}


def _let_go_in_child() -> None:
    """A child's copy of a pipe would keep the parent's daemon alive."""
    _lock.release()
    for process in list(_started):
        process.stop()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_let_go_in_child
    )
