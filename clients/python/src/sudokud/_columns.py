"""Packed columns and enums of the wire, as arrays and names."""

from collections.abc import Sequence
from functools import cache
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


def name_of(known: NDArray[np.object_], number: int) -> str:
    """One of the `names` of an enum."""
    name: str = known[min(number, len(known) - 1)]
    return name


def number_of(argument: str, enum: Any, name: str) -> Any:
    """An enum's value by its name, in which case, hyphens and underscores do not count."""
    number = _numbers_by_name(enum).get(_bare(name))
    if number is None:
        raise ValueError(f"{argument}: {name!r} is not one of {', '.join(names(enum)[1:-1])}")
    return number


@cache
def _numbers_by_name(enum: Any) -> dict[str, int]:
    return {_bare(name): number for number, name in enumerate(names(enum)[1:-1], 1)}


def _bare(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "")


def table(columns: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Marks empty columns of strings as such, since no library could tell from their entries."""
    return {
        name: column.astype(str) if column.dtype == object and not len(column) else column
        for name, column in columns.items()
    }
