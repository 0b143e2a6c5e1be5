"""Calls to daemons, which are made again when they break."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from ._contract import SERVICE, columnar_response

T = TypeVar("T")

# Proxies report a daemon's death under several codes.
_MAY_PASS = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.UNKNOWN,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.ABORTED,
}

_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 2.0

_CHANNEL_OPTIONS = [
    # A daemon that comes back is found soon, and one that vanishes is noticed.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
]


class Error(Exception):
    """A call failed, and making it again did not help or would not."""

    def __init__(self, message: str, code: grpc.StatusCode) -> None:
        super().__init__(message, code)
        self.code = code
        """The status of the last attempt."""

    def __str__(self) -> str:
        return f"{self.args[0]} ({self.code.name})"


class Daemon:
    """The channel to one daemon."""

    def __init__(
        self,
        address: str,
        tls: grpc.ChannelCredentials | None,
        metadata: tuple[tuple[str, str], ...],
    ) -> None:
        self.address = address
        self._metadata = metadata
        self.channel = (
            grpc.insecure_channel(address, _CHANNEL_OPTIONS)
            if tls is None
            else grpc.secure_channel(address, tls, _CHANNEL_OPTIONS)
        )

    def unary(self, method: str, request: Message, deadline: float | None) -> Any:
        response = GetMessageClass(SERVICE.methods_by_name[method].output_type)
        call = self.channel.unary_unary(
            f"/{SERVICE.full_name}/{method}", type(request).SerializeToString, response.FromString
        )
        return call(request, timeout=_left(deadline), metadata=self._metadata)

    def stream(
        self,
        method: str,
        requests: Iterator[bytes],
        receive: Callable[[Any], None],
        deadline: float | None,
    ) -> None:
        """Hands each response to `receive`, while a thread of grpcio's draws on `requests`."""
        faults: list[Exception] = []

        def watched() -> Iterator[bytes]:
            # grpcio would log an exception, and report a broken stream in its place.
            try:
                yield from requests
            except Exception as fault:  # noqa: BLE001
                faults.append(fault)

        call: Any = self.channel.stream_stream(f"/{SERVICE.full_name}/{method}")
        responses = call(watched(), timeout=_left(deadline), metadata=self._metadata)
        decode = columnar_response(method).FromString
        try:
            for response in responses:
                receive(decode(response))
        finally:
            # Stops the daemon's work if the caller is interrupted.
            responses.cancel()
        if faults:
            raise faults[0]


class Link:
    """Uses one daemon at a time, and moves to the next when a call fails."""

    def __init__(self, daemons: Sequence[Daemon], retry_for: float) -> None:
        self.daemons = daemons
        self._retry_for = retry_for
        self._current = 0
        self._has_answered = False

    def persist(
        self,
        attempt: Callable[[Daemon], T],
        deadline: float | None,
        progress: Callable[[], int] = lambda: 0,
    ) -> T:
        """Repeats `attempt` until it succeeds, or `progress` has stood still for too long."""
        failures, since, reached = 0, 0.0, progress()
        while True:
            current = self._current
            daemon = self.daemons[current]
            try:
                result = attempt(daemon)
                self._has_answered = True
                return result
            except grpc.RpcError as failure:
                error = Error(f"{daemon.address}: {failure.details()}", failure.code())
                advised = _advised_pause(failure)
            if advised is None and error.code not in _MAY_PASS:
                raise error
            if progress() > reached or advised is not None:
                self._has_answered = True
            if failures == 0 or progress() > reached:
                failures, since, reached = 0, time.monotonic(), progress()
            failures += 1
            self._current = (current + 1) % len(self.daemons)
            rounds, untried = divmod(failures, len(self.daemons))
            if untried:
                continue
            # Addresses that have never answered are more likely wrong than restarting.
            if not self._has_answered or time.monotonic() - since >= self._retry_for:
                raise error
            pause = min(_FIRST_PAUSE * 2 ** min(rounds, 8), _LONGEST_PAUSE)
            pause = max(pause * random.uniform(0.5, 1), advised or 0)
            left = _left(deadline)
            time.sleep(pause if left is None else min(pause, left))


def _left(deadline: float | None) -> float | None:
    return None if deadline is None else max(deadline - time.monotonic(), 0)


def _advised_pause(failure: grpc.RpcError) -> float | None:
    """The seconds that a full daemon asks its caller to wait."""
    trailers: Any = failure.trailing_metadata() or ()
    milliseconds = dict(trailers).get("grpc-retry-pushback-ms", "")
    return int(milliseconds) / 1000 if milliseconds.isdecimal() else None
