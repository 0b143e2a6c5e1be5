"""Boards as callers have them, and as the packed form has them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import proto

Boards: TypeAlias = str | Iterable[str] | ArrayLike
"""Strings of symbols, or numbers of shape (n, side, side) or (n, cells) with 0 for a blank."""

_SYMBOLS = np.frombuffer(b".123456789ABCDEFGHIJKLMNOP", np.uint8)
_VALUES = np.zeros(256, np.uint8)
_VALUES[_SYMBOLS] = np.arange(len(_SYMBOLS))

_LARGEST_SIDE = len(_SYMBOLS) - 1

# Stands in for each cell of a board that the packed form cannot hold. The daemon finds it
# malformed, which keeps every later board in its place.
_UNFIT = b"?"


@dataclass(frozen=True)
class Rule:
    """An extra rule, such as `Rule("cage", cells=[0, 1], value=3)`. Cells count from 0."""

    kind: str
    cells: Sequence[int] = ()
    value: int = 0
    digits: Sequence[int] = ()


def _rule(rule: Rule | str) -> proto.Rule:
    rule = Rule(rule) if isinstance(rule, str) else rule
    kinds = {name.removeprefix("RULE_KIND_").lower(): name for name in proto.RuleKind.keys()[1:]}
    kind = kinds.get(rule.kind.lower().replace("-", "_"))
    if kind is None:
        raise ValueError(f"rules: {rule.kind!r} is not one of {', '.join(kinds)}")
    return proto.Rule(kind=kind, cells=rule.cells, value=rule.value, digits=rule.digits)


class Source:
    """A caller's boards of one size, which are packed a few at a time."""

    def __init__(self, name: str, boards: Boards, side: int | None) -> None:
        self.name = name
        self.faults: dict[int, str] = {}
        """Why a board could not be packed, by its position."""
        self._boards = _collect(name, boards)
        self.shape: tuple[int, ...]
        """The shape in which one board is given back."""
        if isinstance(self._boards, np.ndarray):
            self.side = _side_of_array(name, self._boards.shape, side)
            self.shape = self._boards.shape[1:]
        else:
            self.side = side or _side_of_texts(self._boards)
            self.shape = (self.side, self.side)
        self.cells = self.side**2

    def __len__(self) -> int:
        return len(self._boards)

    def pack(self, start: int, stop: int) -> bytes:
        """One byte for each cell of these boards."""
        some = self._boards[start:stop]
        if isinstance(some, np.ndarray):
            return self._pack_numbers(some.reshape(len(some), self.cells), start)
        try:
            if set(map(str.__len__, some)) == {self.cells}:
                return "".join(some).encode("ascii")
        except (TypeError, UnicodeEncodeError):
            pass
        return b"".join(self._pack_text(text, index) for index, text in enumerate(some, start))

    def _pack_numbers(self, numbers: NDArray[Any], start: int) -> bytes:
        if numbers.dtype.kind != "f" and numbers.min() >= 0 and numbers.max() <= self.side:
            return _symbols(numbers, self.side).tobytes()
        is_fit = np.isin(numbers, np.arange(self.side + 1))
        symbols = _symbols(np.where(is_fit, numbers, 0), self.side)
        for board in np.flatnonzero(~is_fit.all(axis=1)).tolist():
            cell = int(is_fit[board].argmin())
            row, column = divmod(cell, self.side)
            self.faults[start + board] = (
                f"{numbers[board, cell]} at row {row + 1}, column {column + 1} "
                f"is not a whole number from 0 to {self.side}"
            )
            symbols[board] = ord(_UNFIT)
        return symbols.tobytes()

    def _pack_text(self, text: object, index: int) -> bytes:
        if not isinstance(text, str):
            fault = f"{text!r:.40} is not a string"
        elif len(cells := "".join(text.split())) != self.cells:
            fault = f"{len(cells)} cells, but a {self.side}x{self.side} board has {self.cells}"
        elif not cells.isascii():
            cell, symbol = next(pair for pair in enumerate(cells) if not pair[1].isascii())
            row, column = divmod(cell, self.side)
            fault = f"{symbol!r} at row {row + 1}, column {column + 1} is not a symbol"
        else:
            return cells.encode("ascii")
        self.faults[index] = fault
        return _UNFIT * self.cells


def _symbols(numbers: NDArray[Any], side: int) -> NDArray[np.uint8]:
    values = numbers.astype(np.uint8, order="C")
    if side > 9:
        return _SYMBOLS.take(values)
    # Up to 9x9, "0" is a blank too, and arithmetic is several times faster than a table.
    values += ord("0")
    return values


def unpack(symbols: bytes, out: NDArray[np.uint8]) -> None:
    """Writes packed boards into `out`, as numbers with 0 for a blank."""
    cells = np.frombuffer(symbols, np.uint8).reshape(out.shape)
    if math.prod(out.shape[1:]) > 81:
        _VALUES.take(cells, out=out)
    else:
        np.subtract(cells, ord("0"), out=out)
        if b"." in symbols:
            out[cells == ord(".")] = 0


def to_strings(boards: NDArray[np.uint8]) -> NDArray[np.object_]:
    """Each board in the API's symbols, or "" if it is all blank."""
    size = math.prod(boards.shape[1:])
    cells = boards.reshape(len(boards), size)
    text = cells.tobytes().translate(_SYMBOLS.tobytes().ljust(256)).decode()
    texts = (text[at : at + size] for at in range(0, len(text), size))
    strings = np.fromiter(texts, object, len(cells))
    strings[~cells.any(axis=1)] = ""
    return strings


def _collect(name: str, boards: Any) -> NDArray[Any] | list[Any]:
    """An array of numbers, which is not copied, or a list of what should be strings."""
    if isinstance(boards, str):
        return [boards]
    if hasattr(boards, "__array__"):
        boards = np.asarray(boards)
        if boards.dtype.kind in "iuf":
            return np.asarray(boards)
        boards = (boards.astype(str) if boards.dtype.kind == "S" else boards).tolist()
    boards = list(boards)
    if not boards or any(isinstance(board, str) for board in boards):
        return list(boards)
    try:
        numbers = np.asarray(boards)
    except ValueError:
        raise ValueError(f"{name}: the boards, or their rows, differ in length") from None
    if numbers.dtype.kind not in "iuf":
        raise TypeError(f"{name}: give a string for each board, or a number for each cell")
    return numbers


def _side_of_array(name: str, shape: tuple[int, ...], stated: int | None) -> int:
    side = stated or math.isqrt(math.prod(shape[1:]))
    if shape[1:] in [(side, side), (side * side,)] and 2 <= side <= _LARGEST_SIDE:
        return side
    side = stated or 9
    raise ValueError(
        f"{name}: the shape is {shape}, but {side}x{side} boards have the shape "
        f"(n, {side}, {side}) or (n, {side * side}); put a single board in a list"
    )


def _side_of_texts(texts: list[Any]) -> int:
    """The side of the first board that has a possible size."""
    sides = {side * side: side for side in range(4, _LARGEST_SIDE + 1) if _default_box(side)}
    lengths = (len("".join(text.split())) for text in texts if isinstance(text, str))
    return next((sides[length] for length in lengths if length in sides), 9)


def _default_box(side: int) -> tuple[int, int] | None:
    heights = range(math.isqrt(side), 1, -1)
    return next(((rows, side // rows) for rows in heights if side % rows == 0), None)


def puzzles(
    boards: Boards,
    box: tuple[int, int] | None,
    regions: ArrayLike | None,
    rules: Iterable[Rule | str],
) -> tuple[Source, proto.PackedBoards]:
    """The boards, and what each request says of them all."""
    region_of = [] if regions is None else np.ravel(regions).tolist()
    side = math.prod(box) if box else math.isqrt(len(region_of)) or None
    source = Source("boards", boards, side)
    box = box or ((0, 0) if region_of else _default_box(source.side))
    if box is None:
        raise ValueError(
            f"boards: no box fits a board of {source.cells} cells; put a single board in a list, "
            "or give regions"
        )
    listed = map(_rule, [rules] if isinstance(rules, str) else rules)
    common = proto.PackedBoards(box_rows=box[0], box_cols=box[1], regions=region_of, rules=listed)
    return source, common
