"""Packed columns of the wire, as arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MORE = 0x80
_BITS_PER_BYTE = 7


def numbers(parts: Sequence[bytes]) -> NDArray[Any]:
    """Decodes a column of varints: 7 bits a byte, lowest first, with the top bit for "more"."""
    joined = b"".join(parts)
    data = np.frombuffer(joined, np.uint8)
    if joined.isascii():
        return data
    at = np.flatnonzero(data < _MORE)
    values = data[at].astype(np.int64)
    # From each number's last byte, walk back over its others. Before the first number comes the
    # column's last byte, which ends the walk.
    unfinished = np.arange(len(at))
    while len(unfinished):
        at = at - 1
        has_more = data[at] >= _MORE
        unfinished, at = unfinished[has_more], at[has_more]
        values[unfinished] = values[unfinished] << _BITS_PER_BYTE | data[at] & (_MORE - 1)
    return values


def names(enum: Any) -> NDArray[np.object_]:
    """An enum's names by number, as the command line writes them. Zero has none."""
    prefix = enum.Name(0).removesuffix("UNSPECIFIED")
    known = {number: name.removeprefix(prefix).lower() for name, number in enum.items()}
    # The last entry is for the values that a later daemon adds.
    later = [known.get(number, "unknown") for number in range(1, max(known) + 2)]
    return np.array(["", *later], object)
