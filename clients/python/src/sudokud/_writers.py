"""Copies responses into the arrays of results: packed columns, or a message for each board."""

from collections.abc import Iterable
from typing import Any

import grpc
import numpy as np

from . import proto
from ._boards import unpack, unpack_one
from ._columns import name_of, names, numbers
from ._error import Error
from ._puzzles import Puzzles
from ._results import TECHNIQUES, Solved, Validated

_OUTCOMES = names(proto.Outcome)
_SEARCHES = names(proto.Search)
_DIFFICULTIES = names(proto.Difficulty)


class SolvedWriter:
    def __init__(self, boards: Puzzles, options: proto.SolveOptions) -> None:
        self._faults = boards.faults
        count = len(boards)
        self.results = Solved(
            solutions=boards.grids(np.uint8),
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
            score_is_lower_bound=np.zeros(count, np.bool_) if options.score else None,
            canonical=boards.grids(np.uint8) if options.canonical else None,
            true_candidates=boards.grids(np.uint32) if options.true_candidates else None,
            redundant_clues=boards.grids(np.bool_) if options.minimize else None,
            minimal=boards.grids(np.uint8) if options.minimize else None,
            suspect_clues=boards.grids(np.bool_) if options.suspects else None,
        )

    def write_packed(self, packed: Any, offset: int) -> int:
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
            for index, rating in enumerate(ratings, start):
                self._count_techniques(index, rating.techniques)
        if results.canonical is not None:
            unpack(_asked("canonical", packed.canonical_forms), results.canonical[place])
        for result in map(proto.SolveResult.FromString, packed.details):
            result.index += offset
            self._take_detail(result)
        return len(outcomes)

    def write(self, result: proto.SolveResult) -> None:
        results, index, stats = self.results, result.index, result.stats
        unpack_one(result.solution, results.solutions[index])
        results.outcome[index] = name_of(_OUTCOMES, result.outcome)
        results.solution_count[index] = result.solution_count
        results.count_is_exact[index] = result.count_is_exact
        results.recursion_count[index] = stats.recursion_count
        results.guess_count[index] = stats.guess_count
        results.backtrack_count[index] = stats.backtrack_count
        results.max_depth[index] = stats.max_depth
        results.clue_count[index] = stats.clue_count
        results.solve_nanos[index] = stats.solve_nanos
        results.search[index] = name_of(_SEARCHES, stats.search)
        if results.score is not None:
            results.score[index] = result.score
        if results.difficulty is not None:
            results.difficulty[index] = name_of(_DIFFICULTIES, result.difficulty)
            self._count_techniques(index, result.techniques)
        if results.canonical is not None:
            unpack_one(result.canonical, results.canonical[index])
        self._take_detail(result)

    def _take_detail(self, result: proto.SolveResult) -> None:
        results, index = self.results, result.index
        if results.score_is_lower_bound is not None:
            results.score_is_lower_bound[index] = result.score_is_lower_bound
        if results.true_candidates is not None and result.true_candidates:
            results.true_candidates[index].flat = list(result.true_candidates)
        if results.minimal is not None and results.redundant_clues is not None and result.minimal:
            unpack_one(result.minimal, results.minimal[index])
            results.redundant_clues[index].put(list(result.redundant_clues), True)
        if results.suspect_clues is not None and result.suspect_clues:
            results.suspect_clues[index].put(list(result.suspect_clues), True)
        if result.suspect_rules:
            results.suspect_rules[index] = list(result.suspect_rules)
        if result.detail or result.conflicts or result.extra_solutions:
            result.detail = self._faults.get(index, result.detail)
            results.details[index] = result

    def _count_techniques(self, index: int, techniques: Iterable[proto.TechniqueCount]) -> None:
        counts = self.results.techniques
        for used in techniques:
            name = name_of(TECHNIQUES, used.technique)
            if name not in counts:
                counts[name] = np.zeros(len(self.results), np.int32)
            counts[name][index] += used.count


def _asked(option: str, answer: Any) -> Any:
    """Behind a load balancer, a stream may reach an older daemon than the one that was asked."""
    if not answer:
        raise Error(f"the daemon is too old for {option}", grpc.StatusCode.UNIMPLEMENTED)
    return answer


class ValidatedWriter:
    def __init__(self, boards: Puzzles, answer_faults: dict[int, str], find_mistakes: bool) -> None:
        self._board_faults = boards.faults
        self._answer_faults = answer_faults
        count = len(boards)
        results = self.results = Validated(
            valid=np.empty(count, np.bool_),
            complete=np.empty(count, np.bool_),
            malformed=np.zeros(count, np.bool_),
        )
        if find_mistakes:
            results.puzzle_outcome = np.empty(count, object)
            results.mistakes = boards.grids(np.bool_)
            results.on_track = np.empty(count, np.bool_)
            results.right_cells = np.empty(count, np.int32)
            results.blank_cells = np.empty(count, np.int32)

    def forgo_credit(self) -> None:
        """For a daemon that finds mistakes, and does not count the right cells."""
        self.results.on_track = self.results.right_cells = self.results.blank_cells = None

    def write_packed(self, packed: Any, offset: int) -> int:
        """Takes a response of a stream that began at `offset`, and counts its boards."""
        results, valid = self.results, numbers(packed.valid)
        start = offset + packed.first_index
        place = slice(start, start + len(valid))
        results.valid[place] = valid
        results.complete[place] = numbers(packed.complete)
        if results.puzzle_outcome is not None:
            results.puzzle_outcome[place] = _OUTCOMES.take(numbers(packed.outcomes), mode="clip")
        if results.on_track is not None:
            assert results.right_cells is not None and results.blank_cells is not None
            results.on_track[place] = numbers(_asked("on_track", packed.on_track))
            results.right_cells[place] = numbers(packed.right_cells)
            results.blank_cells[place] = numbers(packed.blank_cells)
        for result in map(proto.ValidateResult.FromString, packed.details):
            result.index += offset
            self._take_detail(result)
        return len(valid)

    def write(self, result: proto.ValidateResult) -> None:
        results, index, response = self.results, result.index, result.response
        results.valid[index] = response.valid
        results.complete[index] = response.complete
        if results.puzzle_outcome is not None:
            outcome = proto.OUTCOME_MALFORMED if result.malformed else response.outcome
            results.puzzle_outcome[index] = name_of(_OUTCOMES, outcome)
        if results.on_track is not None:
            assert results.right_cells is not None and results.blank_cells is not None
            results.on_track[index] = response.on_track
            results.right_cells[index] = response.right_cells
            results.blank_cells[index] = response.blank_cells
        if not response.valid:
            self._take_detail(result)

    def _take_detail(self, result: proto.ValidateResult) -> None:
        results, index = self.results, result.index
        if index in self._board_faults:
            result.malformed = self._board_faults[index]
        elif index in self._answer_faults:
            result.malformed = f"in the answer, {self._answer_faults[index]}"
        results.malformed[index] = bool(result.malformed)
        if results.mistakes is not None and result.response.mistakes:
            results.mistakes[index].put(list(result.response.mistakes), True)
        results.details[index] = result
