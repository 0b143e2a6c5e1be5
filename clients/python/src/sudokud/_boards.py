"""Cells as callers have them, and as the wire has them."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import proto

Board: TypeAlias = str | Mapping[str, Any] | proto.Board | ArrayLike | None

Boards: TypeAlias = Board | Iterable[Board]
"""Strings of symbols, dicts, or numbers of shape (n, side, side) or (n, cells), 0 for a blank."""

Collected: TypeAlias = NDArray[Any] | list[Any]
"""An array of numbers, or a list with an item for each board."""

_SYMBOLS = np.frombuffer(b".123456789ABCDEFGHIJKLMNOP", np.uint8)
_VALUES = np.zeros(256, np.uint8)
_VALUES[_SYMBOLS] = np.arange(len(_SYMBOLS))
_TO_SYMBOLS = _SYMBOLS.tobytes().ljust(256)
_TO_VALUES = _VALUES.tobytes()

_LARGEST_SIDE = len(_SYMBOLS) - 1

# Up to this many cells, the cost of starting NumPy's loops is more than their work.
_FEW_CELLS = 4096

UNFIT = "?"
"""Stands in for the cells of a board that cannot be sent. The daemon finds it malformed, which
keeps every later board in its place."""


class Source:
    """A caller's boards of one size, which are packed a few at a time."""

    def __init__(self, name: str, boards: Collected, side: int | None) -> None:
        self.faults: dict[int, str] = {}
        """Why a board could not be packed, by its position."""
        self._boards = boards
        self.shape: tuple[int, ...]
        """The shape in which one board is given back."""
        if isinstance(boards, np.ndarray):
            self.side = _side_of_array(name, boards.shape, side)
            self.shape = boards.shape[1:]
        else:
            self.side = side or 9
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
        return b"".join(self._pack_item(item, index) for index, item in enumerate(some, start))

    def texts(self) -> list[str]:
        """Each board's symbols."""
        text = self.pack(0, len(self)).decode()
        return [text[at : at + self.cells] for at in range(0, len(text), self.cells)]

    def _pack_numbers(self, numbers: NDArray[Any], start: int) -> bytes:
        if numbers.dtype.kind != "f" and numbers.size <= _FEW_CELLS:
            values = numbers.ravel().tolist()
            if set(values).issubset(range(self.side + 1)):
                return bytes(values).translate(_TO_SYMBOLS)
        elif numbers.dtype.kind != "f" and numbers.min() >= 0 and numbers.max() <= self.side:
            return _symbols(numbers, self.side).tobytes()
        is_fit = np.isin(numbers, np.arange(self.side + 1))
        symbols = _symbols(np.where(is_fit, numbers, 0), self.side)
        for board in np.flatnonzero(~is_fit.all(axis=1)).tolist():
            cell = int(is_fit[board].argmin())
            self.faults[start + board] = (
                f"{numbers[board, cell]} at {self._place(cell)} "
                f"is not a whole number from 0 to {self.side}"
            )
            symbols[board] = ord(UNFIT)
        return symbols.tobytes()

    def _pack_item(self, item: object, index: int) -> bytes:
        board_has = f"a {self.side}x{self.side} board has"
        if isinstance(item, proto.Board):
            item = item.cells
        if isinstance(item, str):
            cells = "".join(item.split())
            if len(cells) != self.cells:
                fault = f"{len(cells)} cells, but {board_has} {self.cells}"
            elif not cells.isascii():
                cell, symbol = next(pair for pair in enumerate(cells) if not pair[1].isascii())
                fault = f"{symbol!r} at {self._place(cell)} is not a symbol"
            else:
                return cells.encode("ascii")
        elif not _is_list(item):
            fault = f"{item!r:.40} is not a string"
        elif (numbers := _numbers(item)) is None:
            fault = "its cells are not all numbers, or its rows differ in length"
        elif numbers.shape not in [(self.side, self.side), (self.cells,)]:
            fault = f"the shape is {numbers.shape}, but {board_has} {self.side} rows of {self.side}"
        else:
            return self._pack_numbers(numbers.reshape(1, self.cells), index)
        self.faults[index] = fault
        return UNFIT.encode() * self.cells

    def _place(self, cell: int) -> str:
        row, column = divmod(cell, self.side)
        return f"row {row + 1}, column {column + 1}"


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


def unpack_one(symbols: str, out: NDArray[np.uint8]) -> None:
    """The same for one board. An empty string leaves `out` as it is."""
    if symbols:
        values = np.frombuffer(symbols.encode().translate(_TO_VALUES), np.uint8)
        out[...] = values.reshape(out.shape)


def to_strings(boards: NDArray[Any], blank: str | None = "") -> NDArray[np.object_]:
    """Each board in the API's symbols. One that is all blank becomes `blank`, if that is given."""
    if boards.dtype == object:
        return np.concatenate([to_strings(board[None], blank) for board in boards])
    size = math.prod(boards.shape[1:])
    cells = boards.reshape(len(boards), size)
    text = cells.tobytes().translate(_TO_SYMBOLS).decode()
    texts = (text[at : at + size] for at in range(0, len(text), size))
    strings = np.fromiter(texts, object, len(cells))
    if blank is not None:
        strings[~cells.any(axis=1)] = blank
    return strings


def collect(name: str, boards: Any) -> Collected:
    """The boards in one of two forms. A plain array of numbers is not copied."""
    if isinstance(boards, str):
        return [boards]
    if hasattr(boards, "__array__"):
        return _collect_array(name, boards)
    if isinstance(boards, Mapping) or not isinstance(boards, Iterable):
        return [boards]
    items = list(boards)
    if items and all(isinstance(item, Real) for item in items):
        return _collect_array(name, np.array(items, float))
    if not items or not all(map(_is_list, items)):
        return items
    if (numbers := _numbers(items)) is not None:
        return numbers
    if any(map(side_of, items)):
        return items
    if _numbers(items[0]) is None:
        raise TypeError(f"{name}: give a string for each board, or a number for each cell")
    raise ValueError(f"{name}: the boards, or their rows, differ in length")


def _collect_array(name: str, boards: Any) -> Collected:
    array = np.asanyarray(boards)
    if array.shape[1:] == (1,):
        array = np.ravel(array)
    if array.dtype.kind in "iuf":
        # pandas makes a column that has no strings at all into NaNs.
        if array.ndim == 1 and np.isnan(array).all():
            return [None] * len(array)
        return np.asarray(_unmasked(array))
    return collect(name, (array.astype(str) if array.dtype.kind == "S" else array).tolist())


def _is_list(item: object) -> bool:
    return isinstance(item, list | tuple) or getattr(item, "ndim", 0) > 0


def is_missing(item: object) -> bool:
    """Whether this is None, NaN or pandas' NA."""
    if isinstance(item, float):
        return math.isnan(item)
    return item is None or type(item).__name__ == "NAType"


def _unmasked(cells: Any) -> Any:
    """A masked cell is a blank. NumPy's conversions would show what lies under it."""
    if isinstance(cells, list | tuple) and cells and _is_list(cells[0]):
        return [_unmasked(part) for part in cells]
    if type(cells) is not np.ndarray and isinstance(cells, np.ma.MaskedArray):
        return cells.filled(0)
    return cells


def _numbers(cells: Any) -> NDArray[Any] | None:
    """Nested cells as an array, with NaN for a missing one; None if they make no such array."""
    try:
        array = np.asarray(_unmasked(cells))
    except ValueError:
        return None
    if array.dtype == object:
        values = [math.nan if is_missing(cell) else cell for cell in array.flat]
        if not all(issubclass(kind, Real) for kind in set(map(type, values))):
            return None
        return np.array(values, float).reshape(array.shape)
    return array if array.dtype.kind in "iuf" else None


def _side_of_array(name: str, shape: tuple[int, ...], stated: int | None) -> int:
    side = stated or math.isqrt(math.prod(shape[1:]))
    if shape[1:] in [(side, side), (side * side,)] and 2 <= side <= _LARGEST_SIDE:
        return side
    side = stated or 9
    raise ValueError(
        f"{name}: the shape is {shape}, but {side}x{side} boards have the shape "
        f"(n, {side}, {side}) or (n, {side * side}); put a single board in a list"
    )


def _default_box(side: int) -> tuple[int, int] | None:
    heights = range(math.isqrt(side), 1, -1)
    return next(((rows, side // rows) for rows in heights if side % rows == 0), None)


DEFAULT_BOXES = {side: box for side in range(_LARGEST_SIDE + 1) if (box := _default_box(side))}
_SIDES = {side * side: side for side in DEFAULT_BOXES}


def side_of(item: object) -> int | None:
    """The side of one board, if a box fits it."""
    if isinstance(item, str):
        return _SIDES.get(len("".join(item.split())))
    numbers = _numbers(item) if _is_list(item) else None
    return None if numbers is None else _SIDES.get(numbers.size)


def sides_of(items: list[Any]) -> set[int]:
    """The sides that these boards have. Plain strings are measured many at a time."""
    sides: set[int | None] = set()
    for start in range(0, len(items), _FEW_CELLS):
        some = items[start : start + _FEW_CELLS]
        try:
            joined = "".join(some)
            is_plain = not (" " in joined or "\n" in joined or "\t" in joined or "\r" in joined)
        except TypeError:
            is_plain = False
        sides.update(map(_SIDES.get, set(map(len, some))) if is_plain else map(side_of, some))
    return {side for side in sides if side}
