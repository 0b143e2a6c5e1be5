"""What the two clients are made from."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from ._daemon import Certificates, Daemon, Metadata
from ._link import Link
from ._private import Private


class Connection:
    def __init__(
        self,
        server: str | Sequence[str] = "127.0.0.1:50051",
        *,
        token: str | None = None,
        name: str | None = None,
        tls_ca: str | os.PathLike[str] | None = None,
        tls_cert: str | os.PathLike[str] | None = None,
        tls_key: str | os.PathLike[str] | None = None,
        retry_for: float | None = None,
    ) -> None:
        """Connects at the first call. A pickled client holds the token and the key.

        Args:
            server: `HOST:PORT`, with `https://` for TLS, or `unix:PATH`. Of several, one is used
                until it fails.
            token: The bearer token.
            name: The name under which the daemon shares its workers with this client.
            tls_ca: A PEM file of the certificates to trust, in place of grpcio's own.
            tls_cert: A PEM file of this client's certificate, for mutual TLS.
            tls_key: The PEM file of its key.
            retry_for: The seconds to wait for a daemon that is lost or full; 10 by default. Only
                if it is given, and finite, does it also hold for one that has never answered.
        """
        if (tls_cert is None) != (tls_key is None):
            raise ValueError("tls_cert and tls_key go together")
        tls = Certificates(trusted=_read(tls_ca), key=_read(tls_key), chain=_read(tls_cert))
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

    @classmethod
    def _on_private_daemon(cls, workers: int | None) -> Self:
        private = Private(workers)
        # A daemon that cannot start is reported here, and not at the first call.
        private.address()
        client = cls.__new__(cls)
        client._link = Link([Daemon(private, None, ())], retry_for=10.0)
        return client


def _read(path: str | os.PathLike[str] | None) -> bytes | None:
    return Path(path).read_bytes() if path else None


def _target(server: str, has_tls_files: bool) -> tuple[str, bool]:
    """An address for grpcio, and whether it speaks TLS."""
    if server.startswith("unix:"):
        return server, has_tls_files
    scheme, _, address = server.rstrip("/").rpartition("://")
    if scheme not in ("", "http", "https") or not address:
        raise ValueError(f"server: {server!r} is not HOST:PORT, after http://, https:// or nothing")
    if scheme == "http" and has_tls_files:
        raise ValueError(f"server: {server!r} has no TLS: write https://, or give no certificates")
    return address, scheme == "https" or has_tls_files


def _metadata(token: str | None, name: str | None) -> Metadata:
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
