"""One daemon: how to reach it, and what it can do."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import grpc

from . import proto
from ._contract import SERVICE, response_of
from ._error import Error
from ._private import Private

Metadata: TypeAlias = tuple[tuple[str, str], ...]

_CHANNEL_OPTIONS: list[tuple[str, int | str]] = [
    # A daemon that comes back is found soon, and one that vanishes is noticed.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    # Otherwise a channel made after a fork takes up its parent's connection, which is dead there.
    ("grpc.use_local_subchannel_pool", 1),
]

# What the two releases that list no capabilities have, of those that this package asks about.
_FIRST_RELEASE = ["rate"]
_SECOND_RELEASE = [
    "rate",
    "score",
    "canonical",
    "true_candidates",
    "minimize",
    "regions",
    "rules",
    "find_mistakes",
    "progress",
    "min_clues",
    "max_clues",
    "min_score_tenths",
    "max_score_tenths",
    "generate_rate",
]

# A channel that a fork has copied must be neither used nor destroyed.
_inherited: list["Channel"] = []


class Certificates(NamedTuple):
    """The contents of PEM files, in the order that grpcio takes them."""

    trusted: bytes | None
    key: bytes | None
    chain: bytes | None


class Profile:
    """What a daemon has said of itself."""

    def __init__(self, address: str, status: proto.GetStatusResponse) -> None:
        self._address = address
        self.limits = status.limits
        unlisted = _SECOND_RELEASE if status.HasField("validations") else _FIRST_RELEASE
        self.capabilities = frozenset(status.capabilities or unlisted)

    def require(self, needs: Iterable[str]) -> None:
        """Refuses what the daemon would drop unseen."""
        for need in needs:
            if need not in self.capabilities:
                cause = f"{self._address}: the daemon is too old for {need}"
                raise Error(cause, grpc.StatusCode.UNIMPLEMENTED)


@dataclass
class Channel:
    """A channel of `grpc` or of `grpc.aio`, which serves one process and one event loop."""

    raw: Any
    address: str
    process: int
    loop: object
    _unary: dict[str, Any] = field(default_factory=dict)

    def unary(self, method: str) -> Any:
        if method not in self._unary:
            path, decode = f"/{SERVICE.full_name}/{method}", response_of(method).FromString
            self._unary[method] = self.raw.unary_unary(path, _encode, decode)
        return self._unary[method]

    def stream(self, method: str) -> Any:
        """It takes and gives bytes."""
        return self.raw.stream_stream(f"/{SERVICE.full_name}/{method}")


def _encode(request: Any) -> Any:
    return request.SerializeToString()


class Daemon:
    """Connects when it is first used in each process, so it may be pickled or inherited."""

    def __init__(self, place: str | Private, tls: Certificates | None, metadata: Metadata) -> None:
        self._place = place
        self._tls = tls
        self.metadata = metadata
        self.profile: Profile | None = None
        """Kept until a call fails, after which another daemon may be at the address."""
        self._channel: Channel | None = None
        self._is_closed = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Daemon, (self._place, self._tls, self.metadata)

    @property
    def address(self) -> str:
        return self._place if isinstance(self._place, str) else "the private daemon"

    def channel(self, loop: object = None) -> Channel:
        """A blocking channel, or one for this event loop."""
        if self._is_closed:
            raise ValueError("the client is closed")
        address = self._place if isinstance(self._place, str) else self._place.address()
        channel, process = self._channel, os.getpid()
        if channel is not None and channel.process != process:
            _inherited.append(channel)
        elif channel is not None and channel.address == address and channel.loop is loop:
            return channel
        channel = self._channel = Channel(self._connect(address, loop), address, process, loop)
        return channel

    def _connect(self, address: str, loop: object) -> Any:
        library: Any = grpc if loop is None else grpc.aio
        options = _CHANNEL_OPTIONS
        if address.startswith("unix:"):
            # grpcio would send the path, which is no host's name.
            options = [*options, ("grpc.default_authority", "localhost")]
        if self._tls is None:
            return library.insecure_channel(address, options)
        return library.secure_channel(address, grpc.ssl_channel_credentials(*self._tls), options)

    def close(self) -> Channel | None:
        """Ends a private daemon, and gives the channel that is left to close."""
        self._is_closed = True
        if isinstance(self._place, Private):
            self._place.close()
        channel = self._channel
        return channel if channel is not None and channel.process == os.getpid() else None
