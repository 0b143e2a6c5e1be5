"""Calls to daemons, which are made again when they break.

Nothing here waits. Each call is a plan: a generator that yields the steps that it needs, and is
sent each one's result or thrown its `grpc.RpcError`. The plain client and the asyncio one differ
only in how they take a step.
"""

import math
import random
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import grpc
from google.protobuf.message import Message

from . import proto
from ._daemon import Daemon, Profile
from ._error import Error

T = TypeVar("T")

# Proxies report a daemon's death under several codes.
_MAY_PASS = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.UNKNOWN,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.ABORTED,
}

_DEFAULT_RETRY_FOR = 10.0
_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 2.0


class Deadline:
    """The time by which a whole call must end."""

    def __init__(self, seconds: float | None) -> None:
        self._at = None if seconds is None or math.isinf(seconds) else time.monotonic() + seconds

    def left(self) -> float | None:
        return None if self._at is None else max(self._at - time.monotonic(), 0)


@dataclass(slots=True)
class Unary:
    """Gives the response."""

    daemon: Daemon
    method: str
    request: Message
    deadline: Deadline


@dataclass(slots=True)
class Together:
    """Makes these calls at once, and gives a response or a `grpc.RpcError` for each."""

    calls: list[Unary]


@dataclass(slots=True)
class Stream:
    """Sends `requests`, and meanwhile hands each response to `receive`."""

    daemon: Daemon
    method: str
    requests: Iterator[Message]
    receive: Callable[[bytes], None]
    deadline: Deadline
    fault: Exception | None = None
    """What `requests` raised. grpcio would log it, and report a broken stream in its place."""

    def encoded(self) -> Iterator[bytes]:
        try:
            for request in self.requests:
                yield request.SerializeToString()
        except Exception as fault:  # noqa: BLE001
            self.fault = fault


@dataclass(slots=True)
class Pause:
    seconds: float


Step: TypeAlias = Unary | Together | Stream | Pause
Plan: TypeAlias = Generator[Step, Any, T]


class Link:
    """Uses one daemon at a time, and moves to the next when a call fails."""

    def __init__(self, daemons: Sequence[Daemon], retry_for: float | None) -> None:
        self.daemons = daemons
        self._stated_retry_for = retry_for
        self._retry_for = _DEFAULT_RETRY_FOR if retry_for is None else retry_for
        self._current = 0
        # An address that has never answered is more likely wrong than restarting, so it is waited
        # for only on request, and never without end.
        self._is_worth_waiting = retry_for is not None and math.isfinite(retry_for)

    def __reduce__(self) -> tuple[Any, ...]:
        # The bytes do not depend on the calls so far, because `datasets` keys its cache by them.
        return Link, (self.daemons, self._stated_retry_for)

    def persist(
        self,
        attempt: Callable[[Daemon, Profile], Plan[T]],
        deadline: Deadline,
        progress: Callable[[], int] = lambda: 0,
    ) -> Plan[T]:
        """Repeats `attempt` until it succeeds, or `progress` has stood still for too long."""
        failures, since, reached = 0, 0.0, progress()
        while True:
            current = self._current
            daemon = self.daemons[current]
            try:
                profile = daemon.profile
                if profile is None:
                    status = yield Unary(daemon, "GetStatus", proto.GetStatusRequest(), deadline)
                    profile = daemon.profile = Profile(daemon.address, status)
                    self._is_worth_waiting = True
                return (yield from attempt(daemon, profile))
            except grpc.RpcError as failure:
                error = Error(f"{daemon.address}: {failure.details()}", failure.code())
                advised = _advised_pause(failure)
            except Error:
                daemon.profile = None
                raise
            daemon.profile = None
            if advised is None and error.code not in _MAY_PASS:
                raise error
            if advised is not None:
                self._is_worth_waiting = True
            if failures == 0 or progress() > reached:
                failures, since, reached = 0, time.monotonic(), progress()
            failures += 1
            self._current = (current + 1) % len(self.daemons)
            rounds, untried = divmod(failures, len(self.daemons))
            if untried:
                continue
            if not self._is_worth_waiting or time.monotonic() - since >= self._retry_for:
                raise error
            pause = min(_FIRST_PAUSE * 2 ** min(rounds, 8), _LONGEST_PAUSE)
            pause = max(pause * random.uniform(0.5, 1), advised or 0)
            left = deadline.left()
            yield Pause(pause if left is None else min(pause, left))


def is_too_large(failure: grpc.RpcError) -> bool:
    """Whether a request was refused for its size, and not because the daemon is full."""
    return failure.code() == grpc.StatusCode.RESOURCE_EXHAUSTED and _advised_pause(failure) is None


def _advised_pause(failure: grpc.RpcError) -> float | None:
    """The seconds that a full daemon asks its caller to wait."""
    trailers: Any = failure.trailing_metadata() or ()
    milliseconds = dict(tuple(trailers)).get("grpc-retry-pushback-ms", "")
    return int(milliseconds) / 1000 if milliseconds.isdecimal() else None
