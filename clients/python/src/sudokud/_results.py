"""The results of a batch, as arrays with an entry for each board."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import proto
from ._boards import to_strings
from ._columns import name_of, names, table

TECHNIQUES = names(proto.Technique)

_ONLY_EXPLAINED = [
    *range(proto.TECHNIQUE_UNIQUE_RECTANGLE, proto.TECHNIQUE_NESTED_CHAINS + 1),
    proto.TECHNIQUE_TRIAL,
]
_RATED = [
    name_of(TECHNIQUES, it) for it in proto.Technique.values()[1:] if it not in _ONLY_EXPLAINED
]


@dataclass(eq=False)
class Solved:
    """What `Client.solve` found. The names are those of `sudokud solve --format csv`.

    If the boards differ in size, each array of grids holds an array for each board.
    """

    solutions: NDArray[np.uint8]
    """The first solution of each board, in the boards' shape. It is all 0 if there is none."""
    outcome: NDArray[np.object_]
    """unique, multiple, solved, unsolvable, conflict, malformed or limit_reached."""
    solution_count: NDArray[np.int32]
    count_is_exact: NDArray[np.bool_]
    recursion_count: NDArray[np.int64]
    guess_count: NDArray[np.int64]
    backtrack_count: NDArray[np.int64]
    max_depth: NDArray[np.int32]
    clue_count: NDArray[np.int32]
    solve_nanos: NDArray[np.int64]
    search: NDArray[np.object_]
    difficulty: NDArray[np.object_] | None = None
    """With `rate`. It is "" unless the board is unique."""
    techniques: dict[str, NDArray[np.int32]] = field(default_factory=dict)
    """With `rate`, how often each board took each technique that any of them took."""
    score: NDArray[np.float64] | None = None
    """With `score`. For a board that is not scored it is 0 here, and NaN in `columns()`."""
    canonical: NDArray[np.uint8] | None = None
    """With `canonical`, each board's canonical form. It is all 0 if there is none."""
    true_candidates: NDArray[np.uint32] | None = None
    """With `true_candidates`, a set for each cell, in which bit 0 stands for 1."""
    redundant_clues: NDArray[np.bool_] | None = None
    """With `minimize`, the clues of a unique board that could each go alone."""
    minimal: NDArray[np.uint8] | None = None
    """With `minimize`, a minimal puzzle within each unique board. It is all 0 for the others."""
    details: dict[int, proto.SolveResult] = field(default_factory=dict, repr=False)
    """By position, the full result of each board that has more to it than the arrays hold."""
    score_is_lower_bound: NDArray[np.bool_] | None = None
    """With `score`: a budget ran out, and the score is that of the hardest step until then."""
    suspect_clues: NDArray[np.bool_] | None = None
    """With `suspects`, the clues that each, taken away alone, leave a board with a solution."""
    suspect_rules: dict[int, list[int]] = field(default_factory=dict)
    """With `suspects`, the positions of such rules, for each board that has any."""

    def __len__(self) -> int:
        return len(self.solutions)

    def columns(self) -> dict[str, NDArray[Any]]:
        """A table, with each board as a string. Its columns depend only on the call's options."""
        boards = {"solution": self.solutions, "canonical": self.canonical, "minimal": self.minimal}
        columns: dict[str, NDArray[Any]]
        columns = {name: to_strings(it) for name, it in boards.items() if it is not None}
        if self.canonical is not None:
            # The form of a board with no clue is all blank too.
            for index in np.flatnonzero(self.clue_count == 0).tolist():
                if index not in self.details or self.details[index].canonical:
                    columns["canonical"][index] = "." * self.canonical[index].size
        columns.update(_flat(self))
        if self.score is not None:
            columns["score"] = np.where(self.score > 0, self.score, np.nan)
        if self.difficulty is not None:
            for name in _RATED:
                columns[name] = self.techniques.get(name, np.zeros(len(self), np.int32))
        columns["detail"] = np.full(len(self), "", object)
        columns["detail"][list(self.details)] = [it.detail for it in self.details.values()]
        return table(columns)


@dataclass(eq=False)
class Validated:
    """What `Client.validate` found. With answers, it describes them."""

    valid: NDArray[np.bool_]
    complete: NDArray[np.bool_]
    malformed: NDArray[np.bool_]
    """The board or its answer is not a board."""
    puzzle_outcome: NDArray[np.object_] | None = None
    """With `find_mistakes`, the outcome of solving the puzzle."""
    mistakes: NDArray[np.bool_] | None = None
    """With `find_mistakes`, the cells that differ from the one solution, in the boards' shape."""
    details: dict[int, proto.ValidateResult] = field(default_factory=dict, repr=False)
    """By position, the full result of each board that is not valid."""
    on_track: NDArray[np.bool_] | None = None
    """With `find_mistakes`: the puzzle is unique, and each filled cell agrees with its solution."""
    right_cells: NDArray[np.int32] | None = None
    """With `find_mistakes`, the blanks of a unique puzzle that the answer fills rightly."""
    blank_cells: NDArray[np.int32] | None = None
    """With `find_mistakes`, the blanks of the puzzle."""

    def __len__(self) -> int:
        return len(self.valid)

    def columns(self) -> dict[str, NDArray[Any]]:
        """A table. Its columns depend only on the call's options."""
        detail, mistake_count = np.full(len(self), "", object), np.zeros(len(self), np.int64)
        for index, result in self.details.items():
            detail[index] = result.malformed or result.response.detail
            mistake_count[index] = len(result.response.mistakes)
        columns = _flat(self)
        if self.mistakes is not None:
            columns["mistake_count"] = mistake_count
        return table({**columns, "detail": detail})


_GRIDS = {
    "solutions",
    "canonical",
    "true_candidates",
    "redundant_clues",
    "minimal",
    "suspect_clues",
    "mistakes",
}


def _flat(results: Solved | Validated) -> dict[str, NDArray[Any]]:
    values = {it.name: getattr(results, it.name) for it in fields(results) if it.name not in _GRIDS}
    return {name: it for name, it in values.items() if isinstance(it, np.ndarray)}
