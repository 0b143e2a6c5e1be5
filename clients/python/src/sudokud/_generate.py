"""The plan of `generate`, and its result."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import grpc
import numpy as np
from numpy.typing import NDArray

from . import proto
from ._boards import to_strings, unpack_one
from ._columns import name_of, names, number_of, table
from ._daemon import Daemon, Profile
from ._error import Error
from ._link import Deadline, Link, Plan, Stream, Unary, is_too_large
from ._puzzles import Box, box_of
from ._rules import Rule, Rules, rule_from_wire, rule_to_dict, rules_to_wire

# A unary call that breaks starts again from nothing, and a puzzle may take long to make.
_FEW_PUZZLES = 64

_DIFFICULTIES = names(proto.Difficulty)

# The fields of GenerateRequest that an older daemon would drop, and their capabilities.
_CAPABILITIES = {
    "rules": "rules",
    "min_clues": "min_clues",
    "max_clues": "max_clues",
    "min_score_tenths": "min_score_tenths",
    "max_score_tenths": "max_score_tenths",
    "rate": "generate_rate",
    "style": "style",
    "side": "side",
}


@dataclass(eq=False)
class Generated:
    """What `Client.generate` made."""

    seed: int
    """With the same settings, it makes the same puzzles again."""
    puzzles: NDArray[np.uint8]
    """Of shape (n, side, side), with 0 for a blank."""
    solutions: NDArray[np.uint8]
    box: tuple[int, int] | None = None
    """Rows by columns, unless the puzzles have regions."""
    regions: list[NDArray[np.uint8] | None] = field(default_factory=list, repr=False)
    """For each jigsaw, a number for each cell. None for any other puzzle."""
    rules: list[list[Rule]] = field(default_factory=list, repr=False)
    """Each puzzle's rules, such as a killer's cages."""
    difficulty: NDArray[np.object_] | None = None
    """With `difficulty` or `rate`."""
    score: NDArray[np.float64] | None = None
    """With `score`."""

    def __len__(self) -> int:
        return len(self.puzzles)

    def boards(self) -> list[dict[str, Any]]:
        """Each puzzle with its box, regions and rules, for the other calls or for JSON Lines."""
        boards = []
        puzzles = to_strings(self.puzzles, blank=None)
        for puzzle, regions, rules in zip(puzzles, self.regions, self.rules, strict=True):
            board = {"puzzle": puzzle}
            if self.box is not None:
                board["box_rows"], board["box_cols"] = self.box
            if regions is not None:
                board["regions"] = regions.ravel().tolist()
            boards.append({**board, "rules": [rule_to_dict(rule) for rule in rules]})
        return boards

    def columns(self) -> dict[str, NDArray[Any]]:
        """A table, with regions and rules as JSON. Each of its rows can be solved as a dict."""
        boards = self.boards()
        columns: dict[str, NDArray[Any] | None] = {
            "puzzle": to_strings(self.puzzles, blank=None),
            "solution": to_strings(self.solutions),
            "difficulty": self.difficulty,
            "score": self.score,
        }
        for key, length in zip(("box_rows", "box_cols"), self.box or (0, 0), strict=True):
            columns[key] = np.full(len(self), length, np.int32)
        for key in ("regions", "rules"):
            texts = [json.dumps(board[key]) if board.get(key) else "" for board in boards]
            columns[key] = np.array(texts, object)
        return table({name: column for name, column in columns.items() if column is not None})


def generate(
    link: Link,
    count: int = 1,
    *,
    seed: int | None = None,
    first_index: int = 0,
    style: str = "classic",
    side: int | None = None,
    box: Box | None = None,
    rules: Rules = (),
    symmetry: str = "none",
    difficulty: str | None = None,
    clues: int | tuple[int, int] | None = None,
    score: float | tuple[float, float] | None = None,
    rate: bool = False,
    deadline: float | None = None,
) -> Plan[Generated]:
    """Makes puzzles that have one solution each. They are those of `sudokud generate`.

    `style` is classic, killer or jigsaw. `side` or `box` gives the size. `rules` are for the whole
    board. `clues` and `score` are one value, or the lowest and the highest. `first_index` starts
    further on in the seed's sequence, so that workers can share one.
    """
    if count < 0:
        raise ValueError(f"count: {count} is negative")
    ends = Deadline(deadline)
    request = proto.GenerateRequest(seed=seed, side=side, rate=rate)
    request.box_rows, request.box_cols = box_of(box)
    request.symmetry = number_of("symmetry", proto.Symmetry, symmetry)
    if (number := number_of("style", proto.Style, style)) != proto.STYLE_CLASSIC:
        request.style = number
    if difficulty not in (None, "any"):
        request.difficulty = number_of("difficulty", proto.Difficulty, str(difficulty))
    request.min_clues, request.max_clues = _limits("clues", clues, scale=1)
    request.min_score_tenths, request.max_score_tenths = _limits("score", score, scale=10)
    for rule in map(rule_from_wire, rules_to_wire(rules)):
        if rule != Rule(rule.kind) or not hasattr(request.rules, rule.kind):
            raise ValueError(f"rules: {rule.kind!r} is not a rule for the whole board")
        setattr(request.rules, rule.kind, True)
    needs = [_CAPABILITIES[it.name] for it, _ in request.ListFields() if it.name in _CAPABILITIES]
    writer = _Writer(request, count)

    def take(response: proto.GenerateResponse | proto.GenerateManyResponse) -> None:
        # A new stream carries on with the seed that the first one drew.
        request.seed = writer.results.seed = response.seed
        writer.write(response.puzzles)

    def receive(response: bytes) -> None:
        take(proto.GenerateResponse.FromString(response))

    def attempt(daemon: Daemon, profile: Profile) -> Plan[None]:
        profile.require(needs)
        request.first_index, request.count = first_index + writer.made, count - writer.made
        if 0 < request.count <= _FEW_PUZZLES and "GenerateMany" in profile.capabilities:
            try:
                many = proto.GenerateManyRequest(request=request)
                take((yield Unary(daemon, "GenerateMany", many, ends)))
            except grpc.RpcError as failure:
                if not is_too_large(failure):
                    raise
        if writer.made < count:
            yield Stream(daemon, "Generate", iter([request]), receive, ends)
        if writer.made != count:
            cause = f"{daemon.address}: {writer.made} puzzles came of {count}"
            raise Error(cause, grpc.StatusCode.DATA_LOSS)

    yield from link.persist(attempt, ends, lambda: writer.made)
    return writer.results


def _limits(name: str, value: float | tuple[float, float] | None, scale: int) -> tuple[int, int]:
    """The lowest and the highest, where 0 means no limit."""
    if value is None:
        return 0, 0
    limits = [round(limit * scale) for limit in np.ravel(value).tolist()]
    if len(limits) not in (1, 2) or not 0 <= limits[0] <= limits[-1] or limits[-1] == 0:
        raise ValueError(f"{name}: {value!r} is not a number above 0, or the lowest and highest")
    return limits[0], limits[-1]


class _Writer:
    def __init__(self, request: proto.GenerateRequest, count: int) -> None:
        side = request.side or request.box_rows * request.box_cols or 9
        self.made = 0
        self.results = Generated(
            seed=request.seed,
            puzzles=np.zeros((count, side, side), np.uint8),
            solutions=np.zeros((count, side, side), np.uint8),
            difficulty=np.empty(count, object) if request.rate or request.difficulty else None,
            score=np.empty(count, np.float64) if request.max_score_tenths else None,
        )

    def write(self, puzzles: Iterable[proto.GeneratedPuzzle]) -> None:
        results = self.results
        for puzzle in puzzles:
            board, index = puzzle.board, self.made
            unpack_one(board.cells, results.puzzles[index])
            unpack_one(puzzle.solution, results.solutions[index])
            if board.regions:
                side = math.isqrt(len(board.regions))
                results.regions.append(np.array(board.regions, np.uint8).reshape(side, side))
            else:
                results.regions.append(None)
                results.box = board.box_rows, board.box_cols
            results.rules.append([rule_from_wire(rule) for rule in board.rules])
            if results.difficulty is not None:
                results.difficulty[index] = name_of(_DIFFICULTIES, puzzle.difficulty)
            if results.score is not None:
                results.score[index] = puzzle.score_tenths / 10
            self.made += 1
