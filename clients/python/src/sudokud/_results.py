"""The results of a batch, as arrays with an entry for each board."""

from dataclasses import dataclass, field, fields
from typing import Any

import grpc
import numpy as np
from numpy.typing import NDArray

from . import proto
from ._boards import Source, to_strings, unpack
from ._columns import names, numbers
from ._link import Error

_OUTCOMES = names(proto.Outcome)
_SEARCHES = names(proto.Search)
_DIFFICULTIES = names(proto.Difficulty)
_TECHNIQUES = names(proto.Technique)


@dataclass(eq=False)
class Solved:
    """What `Client.solve` found. The names are those of `sudokud solve --format csv`."""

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
    """With `score`. It is 0 for a board that is not scored."""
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

    def __len__(self) -> int:
        return len(self.solutions)

    def columns(self) -> dict[str, NDArray[Any]]:
        """A table for `pandas.DataFrame`, with each board as a string."""
        detail = np.full(len(self), "", object)
        detail[list(self.details)] = [result.detail for result in self.details.values()]
        boards = {"solution": self.solutions, "canonical": self.canonical, "minimal": self.minimal}
        strings = {name: to_strings(it) for name, it in boards.items() if it is not None}
        return {**strings, **_flat(self), **self.techniques, "detail": detail}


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

    def __len__(self) -> int:
        return len(self.valid)

    def columns(self) -> dict[str, NDArray[Any]]:
        """A table for `pandas.DataFrame`."""
        detail = np.full(len(self), "", object)
        for index, result in self.details.items():
            detail[index] = result.malformed or result.response.detail
        table = _flat(self)
        if self.mistakes is not None:
            table["mistake_count"] = self.mistakes.sum(axis=tuple(range(1, self.mistakes.ndim)))
        return {**table, "detail": detail}


def _flat(results: Solved | Validated) -> dict[str, NDArray[Any]]:
    values = {each.name: getattr(results, each.name) for each in fields(results)}
    return {name: it for name, it in values.items() if isinstance(it, np.ndarray) and it.ndim == 1}


class SolvedWriter:
    """Copies each response of SolveBatch into its place."""

    def __init__(self, boards: Source, options: proto.SolveOptions) -> None:
        self._boards = boards
        count = len(boards)
        grids = (count, *boards.shape)
        self.results = Solved(
            solutions=np.empty(grids, np.uint8),
            outcome=np.empty(count, object),
            solution_count=np.empty(count, np.int32),
            count_is_exact=np.empty(count, np.bool_),
            recursion_count=np.empty(count, np.int64),
            guess_count=np.empty(count, np.int64),
            backtrack_count=np.empty(count, np.int64),
            max_depth=np.empty(count, np.int32),
            clue_count=np.empty(count, np.int32),
            solve_nanos=np.empty(count, np.int64),
            search=np.empty(count, object),
            difficulty=np.empty(count, object) if options.rate else None,
            score=np.empty(count, np.float64) if options.score else None,
            canonical=np.empty(grids, np.uint8) if options.canonical else None,
            true_candidates=np.zeros(grids, np.uint32) if options.true_candidates else None,
            redundant_clues=np.zeros(grids, np.bool_) if options.minimize else None,
            minimal=np.zeros(grids, np.uint8) if options.minimize else None,
        )

    def write(self, packed: Any, offset: int) -> int:
        """Takes a response of a stream that began at `offset`, and counts its boards."""
        results, outcomes = self.results, numbers(packed.outcomes)
        start = offset + packed.first_index
        place = slice(start, start + len(outcomes))
        unpack(packed.solutions, results.solutions[place])
        results.outcome[place] = _OUTCOMES.take(outcomes, mode="clip")
        results.solution_count[place] = numbers(packed.solution_counts)
        results.count_is_exact[place] = numbers(packed.counts_are_exact)
        results.recursion_count[place] = numbers(packed.recursion_counts)
        results.guess_count[place] = numbers(packed.guess_counts)
        results.backtrack_count[place] = numbers(packed.backtrack_counts)
        results.max_depth[place] = numbers(packed.max_depths)
        results.clue_count[place] = numbers(packed.clue_counts)
        results.solve_nanos[place] = numbers(packed.solve_nanos)
        results.search[place] = _SEARCHES.take(numbers(packed.searches), mode="clip")
        if results.score is not None:
            results.score[place] = np.frombuffer(b"".join(_asked("score", packed.scores)), "<f8")
        if results.difficulty is not None:
            ratings = [proto.Rating.FromString(rating) for rating in packed.ratings]
            difficulties = [rating.difficulty for rating in ratings]
            results.difficulty[place] = _DIFFICULTIES.take(difficulties, mode="clip")
            self._count_techniques(ratings, start)
        if results.canonical is not None:
            unpack(_asked("canonical", packed.canonical_forms), results.canonical[place])
        if results.true_candidates is not None or results.minimal is not None:
            # Each unique board then has a full result.
            is_answered = len(packed.details) >= np.count_nonzero(outcomes == proto.OUTCOME_UNIQUE)
            _asked("true_candidates or minimize", is_answered)
        for result in map(proto.SolveResult.FromString, packed.details):
            result.index += offset
            self._take_detail(result)
        return len(outcomes)

    def _take_detail(self, result: proto.SolveResult) -> None:
        results, index = self.results, result.index
        if results.true_candidates is not None and result.true_candidates:
            results.true_candidates[index].flat = list(result.true_candidates)
        if results.minimal is not None and results.redundant_clues is not None and result.minimal:
            unpack(result.minimal.encode(), results.minimal[index : index + 1])
            results.redundant_clues[index].put(list(result.redundant_clues), True)
        if result.detail or result.conflicts or result.extra_solutions:
            result.detail = self._boards.faults.get(index, result.detail)
            results.details[index] = result

    def _count_techniques(self, ratings: list[proto.Rating], start: int) -> None:
        counts = self.results.techniques
        for index, rating in enumerate(ratings, start):
            for used in rating.techniques:
                name = _TECHNIQUES[min(used.technique, len(_TECHNIQUES) - 1)]
                if name not in counts:
                    counts[name] = np.zeros(len(self.results), np.int32)
                counts[name][index] += used.count


def _asked(option: str, answer: Any) -> Any:
    """What a daemon leaves out only if it has never heard of its option."""
    if not answer:
        raise Error(f"the daemon is too old for {option}", grpc.StatusCode.UNIMPLEMENTED)
    return answer


class ValidatedWriter:
    """Copies each response of ValidateBatch into its place."""

    def __init__(self, boards: Source, answers: Source | None, find_mistakes: bool) -> None:
        self._board_faults = boards.faults
        self._answer_faults = {} if answers is None else answers.faults
        count = len(boards)
        self.results = Validated(
            valid=np.empty(count, np.bool_),
            complete=np.empty(count, np.bool_),
            malformed=np.zeros(count, np.bool_),
            puzzle_outcome=np.empty(count, object) if find_mistakes else None,
            mistakes=np.zeros((count, *boards.shape), np.bool_) if find_mistakes else None,
        )

    def write(self, packed: Any, offset: int) -> int:
        """Takes a response of a stream that began at `offset`, and counts its boards."""
        results, valid = self.results, numbers(packed.valid)
        start = offset + packed.first_index
        place = slice(start, start + len(valid))
        results.valid[place] = valid
        results.complete[place] = numbers(packed.complete)
        if results.puzzle_outcome is not None:
            results.puzzle_outcome[place] = _OUTCOMES.take(numbers(packed.outcomes), mode="clip")
        for result in map(proto.ValidateResult.FromString, packed.details):
            index = result.index = result.index + offset
            if index in self._board_faults:
                result.malformed = self._board_faults[index]
            elif index in self._answer_faults:
                result.malformed = f"in the answer, {self._answer_faults[index]}"
            results.malformed[index] = bool(result.malformed)
            if results.mistakes is not None:
                results.mistakes[index].put(list(result.response.mistakes), True)
            results.details[index] = result
        return len(valid)
