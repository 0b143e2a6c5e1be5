"""The calls."""

import math
import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, Self

import grpc
from google.protobuf.message import Message
from numpy.typing import ArrayLike

from . import proto
from ._boards import Boards, Rule, Source, puzzles
from ._contract import SERVICE
from ._link import Daemon, Error, Link
from ._results import Solved, SolvedWriter, Validated, ValidatedWriter

# Enough that Python's cost for a message is small, and little enough to stay in the cache.
_REQUEST_BYTES = 512 << 10

# More than a request takes besides its cells, regions and rules.
_ENVELOPE_BYTES = 128


class Client:
    """A connection to a daemon. Threads may share one.

    Args:
        server: `HOST:PORT`, with `https://` for TLS. Of several, one is used until it fails.
        token: The bearer token.
        name: The name under which the daemon shares its workers with this client.
        tls_ca: A PEM file of the certificates to trust, in place of grpcio's own.
        tls_cert: A PEM file of this client's certificate, for mutual TLS.
        tls_key: The PEM file of its key.
        retry_for: The seconds to wait for a daemon that is lost or full.
    """

    def __init__(
        self,
        server: str | Sequence[str] = "127.0.0.1:50051",
        *,
        token: str | None = None,
        name: str | None = None,
        tls_ca: str | os.PathLike[str] | None = None,
        tls_cert: str | os.PathLike[str] | None = None,
        tls_key: str | os.PathLike[str] | None = None,
        retry_for: float = 10.0,
    ) -> None:
        if (tls_cert is None) != (tls_key is None):
            raise ValueError("tls_cert and tls_key go together")
        pems = [path and Path(path).read_bytes() for path in (tls_ca, tls_key, tls_cert)]
        tls = grpc.ssl_channel_credentials(*(pem or None for pem in pems))
        metadata = _metadata(token, name)
        has_files = tls_ca is not None or tls_cert is not None
        targets = [
            _target(it, has_files) for it in ([server] if isinstance(server, str) else server)
        ]
        if not targets:
            raise ValueError("server: give at least one address")
        daemons = [
            Daemon(address, tls if is_tls else None, metadata) for address, is_tls in targets
        ]
        self._link = Link(daemons, retry_for)

    def close(self) -> None:
        for daemon in self._link.daemons:
            daemon.channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def solve(
        self,
        boards: Boards,
        *,
        box: tuple[int, int] | None = None,
        regions: ArrayLike | None = None,
        rules: Iterable[Rule | str] = (),
        solution_limit: int = 2,
        extra_solution_limit: int = 0,
        algorithm: Literal["auto", "backtracking"] = "auto",
        max_recursions: int = 0,
        timeout_ms: int = 0,
        rate: bool = False,
        score: bool = False,
        canonical: bool = False,
        true_candidates: bool = False,
        minimize: bool = False,
        deadline: float | None = None,
    ) -> Solved:
        """Solves boards of one size. A bad board is an outcome, and not an exception.

        `box` is rows by columns, `regions` has a number for each cell, and a rule for the whole
        board may be just its kind. They hold for every board. `deadline` is the seconds that the
        whole call may take, and the rest are the fields of `SolveOptions`.
        """
        if algorithm not in ("auto", "backtracking"):
            raise ValueError(f"algorithm: {algorithm!r} is not 'auto' or 'backtracking'")
        source, common = puzzles(boards, box, regions, rules)
        options = proto.SolveOptions(
            solution_limit=solution_limit,
            extra_solution_limit=extra_solution_limit,
            algorithm=f"ALGORITHM_{algorithm.upper()}",
            max_recursions=max_recursions,
            timeout_ms=timeout_ms,
            rate=rate,
            score=score,
            canonical=canonical,
            true_candidates=true_candidates,
            minimize=minimize,
        )

        def request(start: int, stop: int) -> Message:
            request = proto.SolveBatchRequest(options=options, packed=common)
            request.packed.cells = source.pack(start, stop)
            return request

        writer = SolvedWriter(source, options)
        self._batch("SolveBatch", [source], common, request, writer.write, deadline)
        return writer.results

    def validate(
        self,
        boards: Boards,
        answers: Boards | None = None,
        *,
        box: tuple[int, int] | None = None,
        regions: ArrayLike | None = None,
        rules: Iterable[Rule | str] = (),
        find_mistakes: bool = False,
        deadline: float | None = None,
    ) -> Validated:
        """Checks the filled cells of each board, or judges an answer to each.

        `find_mistakes` solves each puzzle too. The other arguments are those of `solve`.
        """
        source, common = puzzles(boards, box, regions, rules)
        given = None if answers is None else Source("answers", answers, source.side)
        if given is not None and len(given) != len(source):
            raise ValueError(f"answers: there are {len(given)}, for {len(source)} boards")

        def request(start: int, stop: int) -> Message:
            request = proto.ValidateBatchRequest(packed=common, find_mistakes=find_mistakes)
            request.packed.cells = source.pack(start, stop)
            if given is not None:
                request.packed_answers = given.pack(start, stop)
            return request

        writer = ValidatedWriter(source, given, find_mistakes)
        sources = [source] if given is None else [source, given]
        self._batch("ValidateBatch", sources, common, request, writer.write, deadline)
        return writer.results

    def status(self, *, deadline: float | None = None) -> proto.GetStatusResponse:
        """The daemon's version, limits, load and totals."""
        status: proto.GetStatusResponse = self.call(proto.GetStatusRequest(), deadline=deadline)
        return status

    def call(self, request: Message, *, deadline: float | None = None) -> Any:
        """Makes the unary call that takes this message of `sudokud.proto`, such as Explain."""
        ends = _time_after(deadline)
        for method in SERVICE.methods:
            is_unary = not (method.client_streaming or method.server_streaming)
            if is_unary and method.input_type.full_name == request.DESCRIPTOR.full_name:
                break
        else:
            raise TypeError(f"no unary call takes a {type(request).__name__}")
        return self._link.persist(lambda daemon: daemon.unary(method.name, request, ends), ends)

    def _batch(
        self,
        method: str,
        sources: list[Source],
        common: proto.PackedBoards,
        request: Callable[[int, int], Message],
        write: Callable[[Any, int], int],
        deadline: float | None,
    ) -> None:
        """Streams the boards. Results come in order, so a new stream starts where they stopped."""
        ends, count, answered = _time_after(deadline), len(sources[0]), 0

        def attempt(daemon: Daemon) -> None:
            limits = daemon.unary("GetStatus", proto.GetStatusRequest(), ends).limits
            if (common.rules or common.regions) and not limits.max_rules:
                cause = f"{daemon.address}: the daemon is too old for regions and rules"
                raise Error(cause, grpc.StatusCode.UNIMPLEMENTED)
            room = limits.max_message_bytes - common.ByteSize() - _ENVELOPE_BYTES
            step = max(min(room, _REQUEST_BYTES) // sum(source.cells for source in sources), 1)
            offset = answered

            def receive(response: Any) -> None:
                nonlocal answered
                if offset + response.packed.first_index != answered:
                    cause = f"{daemon.address}: results came out of order"
                    raise Error(cause, grpc.StatusCode.DATA_LOSS)
                answered += write(response.packed, offset)

            requests = (request(at, at + step) for at in range(offset, count, step))
            daemon.stream(method, (it.SerializeToString() for it in requests), receive, ends)
            if answered != count:
                cause = f"{daemon.address}: {answered} results came for {count} boards"
                raise Error(cause, grpc.StatusCode.DATA_LOSS)

        self._link.persist(attempt, ends, lambda: answered)


def _time_after(seconds: float | None) -> float | None:
    return None if seconds is None or math.isinf(seconds) else time.monotonic() + seconds


def _target(server: str, has_tls_files: bool) -> tuple[str, bool]:
    """An address for grpcio, and whether it speaks TLS."""
    scheme, _, address = server.rstrip("/").rpartition("://")
    if scheme not in ("", "http", "https") or not address:
        raise ValueError(f"server: {server!r} is not HOST:PORT, after http://, https:// or nothing")
    if scheme == "http" and has_tls_files:
        raise ValueError(f"server: {server!r} has no TLS: write https://, or give no certificates")
    return address, scheme == "https" or has_tls_files


def _metadata(token: str | None, name: str | None) -> tuple[tuple[str, str], ...]:
    pairs = []
    for argument, key, value in [
        ("token", "authorization", None if token is None else f"Bearer {token.strip()}"),
        ("name", "sudokud-client", name),
    ]:
        if value is None:
            continue
        # grpcio's own error would quote the token.
        if not (value.isascii() and value.isprintable()):
            raise ValueError(f"{argument}: it must be printable ASCII")
        pairs.append((key, value))
    return tuple(pairs)
