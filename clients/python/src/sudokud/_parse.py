"""Has the daemon read texts."""

from collections.abc import Iterable
from typing import Any

import grpc

from . import proto
from ._boards import collect, is_missing
from ._daemon import Daemon, Profile
from ._link import Deadline, Link, Plan, Unary, is_too_large

# What one call takes. A text's tag and length have at most four bytes.
_MOST_TEXTS = 1024
_MOST_BYTES = (1 << 20) - 4 * _MOST_TEXTS


def parse(
    link: Link,
    texts: str | Iterable[str | None],
    *,
    extract: bool = False,
    deadline: float | None = None,
) -> Plan[list[proto.ParsedText]]:
    """Reads each text as the command reads a file, and gives its `boards` and its `problems`.

    With `extract`, the texts are prose, and every board among their words is found.
    """
    listed = ["" if is_missing(text) else text for text in collect("texts", texts)]
    for index, text in enumerate(listed):
        if not isinstance(text, str):
            raise TypeError(f"texts[{index}]: {text!r:.40} is not a string")
    return (yield from read(link, listed, extract, Deadline(deadline)))


def read(
    link: Link, texts: list[str], extract: bool, deadline: Deadline
) -> Plan[list[proto.ParsedText]]:
    """Makes as many calls as it takes. A text that is too large by itself has that problem."""
    parsed: list[proto.ParsedText] = []

    def attempt(daemon: Daemon, profile: Profile) -> Plan[None]:
        profile.require(["Parse"])
        most = _MOST_TEXTS
        while len(parsed) < len(texts):
            some = _those_that_fit(texts[len(parsed) : len(parsed) + most])
            request = proto.ParseRequest(texts=some, extract=extract)
            try:
                parsed.extend((yield Unary(daemon, "Parse", request, deadline)).texts)
                most = min(most + most // 4 + 1, _MOST_TEXTS)
            except grpc.RpcError as failure:
                # Only the daemon can tell how many boards the texts hold.
                if not is_too_large(failure):
                    raise
                if len(some) == 1:
                    parsed.append(proto.ParsedText(problems=[str(failure.details())]))
                most = max(len(some) // 2, 1)

    if texts:
        yield from link.persist(attempt, deadline, parsed.__len__)
    return parsed


def _those_that_fit(texts: list[str]) -> list[Any]:
    """The first of them, and at least one, in UTF-8. Half of a surrogate pair becomes U+FFFD."""
    some: list[bytes] = []
    room = _MOST_BYTES
    for text in texts:
        encoded = text.encode(errors="surrogatepass").decode(errors="replace").encode()
        room -= len(encoded)
        if some and room < 0:
            break
        some.append(encoded)
    return some
