"""A call's puzzles, with their boxes, regions and rules."""

import contextlib
import json
import math
import operator
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import proto
from ._boards import (
    DEFAULT_BOXES,
    UNFIT,
    Boards,
    Collected,
    Source,
    collect,
    is_missing,
    side_of,
    sides_of,
)
from ._link import Deadline, Link, Plan
from ._parse import read
from ._rules import Rule, Rules, rule_to_dict, rules_to_wire

Box: TypeAlias = tuple[int, int] | ArrayLike


def box_of(box: Box | None) -> tuple[int, int]:
    """Rows and columns, which are 0 if no box is given."""
    if box is None:
        return 0, 0
    try:
        rows, columns = map(operator.index, np.ravel(box).tolist())
    except (TypeError, ValueError):
        raise ValueError(f"box: {box!r} is not two whole numbers, rows and columns") from None
    if min(rows, columns) < 0:
        raise ValueError(f"box: {box!r} has a negative side")
    return rows, columns


class Layout:
    """What a call says of all its boards."""

    def __init__(self, box: Box | None, regions: ArrayLike | None, rules: Rules) -> None:
        self.box = box_of(box)
        self.regions: list[int] = [] if regions is None else np.ravel(regions).tolist()
        self.rules = rules_to_wire(rules)
        self.side = math.prod(self.box) or math.isqrt(len(self.regions)) or None
        self.is_stated = bool(self.side or self.rules)

    def fields(self, side: int) -> dict[str, Any]:
        """Those that `Board` and `PackedBoards` share."""
        box = self.box if self.side else DEFAULT_BOXES.get(side)
        if box is None:
            raise ValueError(
                f"boards: no box fits a board of {side * side} cells; put a single board in a "
                "list, or give regions"
            )
        fields: dict[str, Any] = {"box_rows": box[0], "box_cols": box[1]}
        if self.is_stated:
            fields.update(regions=self.regions, rules=self.rules)
        return fields


class Packed:
    """Boards of one size and layout, which can take the fastest form."""

    def __init__(self, source: Source, layout: Layout) -> None:
        self.source = source
        self.layout = layout
        self.fields = layout.fields(source.side)
        self.faults = source.faults
        self.needs = ["rules"] if layout.rules or layout.regions else []

    def __len__(self) -> int:
        return len(self.source)

    def boards(self) -> list[proto.Board]:
        return [proto.Board(cells=text, **self.fields) for text in self.source.texts()]

    def sides(self) -> list[int]:
        return [self.source.side] * len(self)

    def grids(self, dtype: type) -> NDArray[Any]:
        """Zeros, in the shape of the boards."""
        return np.zeros((len(self), *self.source.shape), dtype)


class Listed:
    """Boards that each have their own size and layout."""

    def __init__(
        self, boards: list[proto.Board], faults: dict[int, str], shape: tuple[int, ...] = ()
    ) -> None:
        self._shape = shape
        """The shape of each, if they came in one array."""
        self._boards = boards
        self.faults = faults
        self.needs = ["rules"] if any(it.rules or it.regions for it in boards) else []
        sides = [0 if at in faults else _side_of_message(it) for at, it in enumerate(boards)]
        first = next(filter(None, sides), math.isqrt(math.prod(shape)) if shape else 9)
        self._sides = [side or first for side in sides]

    def __len__(self) -> int:
        return len(self._boards)

    def boards(self) -> list[proto.Board]:
        return self._boards

    def sides(self) -> list[int]:
        return self._sides

    def grids(self, dtype: type) -> NDArray[Any]:
        """Zeros, in the shape of the boards: an array of arrays if their sizes differ."""
        if len(set(self._sides)) > 1:
            return np.fromiter((np.zeros((side, side), dtype) for side in self._sides), object)
        side = self._sides[0] if self._sides else 9
        return np.zeros((len(self), *(self._shape or (side, side))), dtype)


Puzzles: TypeAlias = Packed | Listed


def _side_of_message(board: proto.Board) -> int:
    """It is 0 if the cells make no square."""
    cells = len("".join(board.cells.split())) or len(board.candidates)
    side = math.isqrt(cells)
    return side if side * side == cells else 0


def puzzles_of(link: Link, boards: Boards, layout: Layout, deadline: Deadline) -> Plan[Puzzles]:
    items = collect("boards", boards)
    if isinstance(items, np.ndarray):
        return Packed(Source("boards", items, layout.side), layout)
    kinds = set(map(type, items))
    if not any(kind is not str and issubclass(kind, Mapping | proto.Board) for kind in kinds):
        sides = {layout.side} if layout.side else sides_of(items)
        if len(sides) <= 1:
            return Packed(Source("boards", items, min(sides, default=None)), layout)
    return (yield from listed_of(link, items, layout, {}, deadline))


def listed_of(
    link: Link, items: list[Any], layout: Layout, faults: dict[int, str], deadline: Deadline
) -> Plan[Listed]:
    """Makes a message of each item that is not among the `faults`, and adds to those."""
    records = {
        at: _json(item, layout) for at, item in enumerate(items) if isinstance(item, Mapping)
    }
    texts = yield from read(link, list(records.values()), False, deadline)
    parsed = dict(zip(records, texts, strict=True))
    usual_side = next(filter(None, map(side_of, items)), 9)
    boards = []
    for index, item in enumerate(items):
        if index in parsed:
            item = _only_board(parsed[index], index, faults)
        if index in faults:
            boards.append(proto.Board(cells=UNFIT))
        elif isinstance(item, proto.Board):
            boards.append(_completed(item, layout))
        else:
            side = layout.side or side_of(item) or usual_side
            boards.append(
                proto.Board(cells=cells_of(item, side, index, faults), **layout.fields(side))
            )
    return Listed(boards, faults)


def _only_board(text: proto.ParsedText, index: int, faults: dict[int, str]) -> proto.Board | None:
    problems = "; ".join(problem.removeprefix("line 1: ") for problem in text.problems)
    if len(text.boards) != 1:
        faults[index] = problems or f"the dict holds {len(text.boards)} boards, and not one"
        return None
    if problems:
        warnings.warn(f"boards[{index}]: {problems}", stacklevel=2)
    return text.boards[0]


def _completed(board: proto.Board, layout: Layout) -> proto.Board:
    """A board keeps its own box and regions, and takes the call's rules after its own."""
    if not layout.is_stated:
        return board
    copy = proto.Board()
    copy.CopyFrom(board)
    copy.rules.extend(layout.rules)
    if not board.regions:
        copy.regions.extend(layout.regions)
    if not board.regions and not board.box_rows:
        copy.box_rows, copy.box_cols = layout.box
    return copy


def _json(record: Mapping[str, Any], layout: Layout) -> str:
    """A line for the daemon's reader, which knows the keys."""
    plain = _plain(record)
    # A row of a table has these as JSON, or empty.
    for key in ("regions", "rules"):
        if plain.get(key) == "":
            del plain[key]
        elif isinstance(plain.get(key), str) and plain[key].startswith("["):
            with contextlib.suppress(ValueError):
                plain[key] = json.loads(plain[key])
    if "regions" not in plain and layout.regions:
        plain["regions"] = layout.regions
    elif not plain.keys() & {"regions", "box_rows", "box_cols"} and any(layout.box):
        plain["box_rows"], plain["box_cols"] = layout.box
    return json.dumps(plain, default=str, separators=(",", ":"))


def _plain(value: Any) -> Any:
    """In JSON's types. A table gives each record every key, so those with no value are dropped."""
    if isinstance(value, str | int):
        return value
    if isinstance(value, Rule):
        return _plain(rule_to_dict(value))
    if isinstance(value, Mapping):
        pairs = ((str(key), _plain(part)) for key, part in value.items())
        return {key: part for key, part in pairs if part is not None}
    if isinstance(value, list | tuple | range):
        return [_plain(part) for part in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return None if is_missing(value) else value


def cells_of(item: object, side: int, index: int, faults: dict[int, str]) -> str:
    source = Source("boards", [item], side)
    cells = source.pack(0, 1).decode()
    if source.faults:
        faults[index] = source.faults[0]
    return cells


@dataclass
class ListedGrids:
    cells: list[str]
    faults: dict[int, str]

    def texts(self) -> list[str]:
        return self.cells


Grids: TypeAlias = Source | ListedGrids
"""A filled-in grid for each puzzle."""


def grids_of(name: str, grids: Boards, puzzles: Puzzles) -> Grids:
    """Each must be of its puzzle's size."""
    items = collect(name, grids)
    if isinstance(puzzles, Packed):
        source = Source(name, items, puzzles.source.side)
        check_count(name, items, puzzles)
        return source
    check_count(name, items, puzzles)
    faults: dict[int, str] = {}
    pairs = enumerate(zip(items, puzzles.sides(), strict=True))
    return ListedGrids([cells_of(item, side, at, faults) for at, (item, side) in pairs], faults)


def check_count(name: str, items: Collected, puzzles: Puzzles) -> None:
    if len(items) != len(puzzles):
        raise ValueError(f"{name}: there are {len(items)}, for {len(puzzles)} boards")
