"""The plans of `solve`, `validate`, `status` and `call`, which both clients follow."""

from typing import Any, Literal

from google.protobuf.message import Message
from numpy.typing import ArrayLike

from . import proto
from ._batch import Solving, Validating
from ._boards import Boards
from ._contract import UNARY_METHODS
from ._daemon import Daemon, Profile
from ._extract import answers_in, puzzles_in
from ._link import Deadline, Link, Plan, Unary
from ._puzzles import Box, Grids, Layout, Puzzles, grids_of, puzzles_of
from ._results import Solved, Validated
from ._rules import Rules


def solve(
    link: Link,
    boards: Boards,
    *,
    box: Box | None = None,
    regions: ArrayLike | None = None,
    rules: Rules = (),
    solution_limit: int = 2,
    extra_solution_limit: int = 0,
    algorithm: Literal["auto", "backtracking"] = "auto",
    max_recursions: int = 0,
    timeout_ms: int = 0,
    rate: bool = False,
    score: bool = False,
    canonical: bool = False,
    true_candidates: bool = False,
    minimize: bool = False,
    suspects: bool = False,
    deadline: float | None = None,
) -> Plan[Solved]:
    """Solves boards. A bad board is an outcome, and not an exception.

    `box` is rows by columns, `regions` has a number for each cell, and a rule for the whole
    board may be just its kind. They hold for every board. `deadline` is the seconds that the
    whole call may take, and the rest are the fields of `SolveOptions`.
    """
    if algorithm not in ("auto", "backtracking"):
        raise ValueError(f"algorithm: {algorithm!r} is not 'auto' or 'backtracking'")
    options = proto.SolveOptions(
        solution_limit=solution_limit,
        extra_solution_limit=extra_solution_limit,
        algorithm=f"ALGORITHM_{algorithm.upper()}",
        max_recursions=max_recursions,
        timeout_ms=timeout_ms,
        rate=rate,
        score=score,
        canonical=canonical,
        true_candidates=true_candidates,
        minimize=minimize,
        suspects=suspects,
    )
    ends = Deadline(deadline)
    puzzles = yield from puzzles_of(link, boards, Layout(box, regions, rules), ends)
    batch = Solving(puzzles, options, ends)
    yield from batch.run(link)
    return batch.writer.results


def validate(
    link: Link,
    boards: Boards,
    answers: Boards | None = None,
    *,
    box: Box | None = None,
    regions: ArrayLike | None = None,
    rules: Rules = (),
    find_mistakes: bool = False,
    extract: bool = False,
    deadline: float | None = None,
) -> Plan[Validated]:
    """Checks the filled cells of each board, or judges an answer to each.

    `find_mistakes` solves each puzzle too, and counts the cells that an answer has right. With
    `extract`, strings are prose: a prompt's puzzle is its last board with a blank, and a reply's
    answer is its last board of that size. The other arguments are those of `solve`.
    """
    ends, layout = Deadline(deadline), Layout(box, regions, rules)
    puzzles: Puzzles
    given: Grids | None
    if extract:
        puzzles = yield from puzzles_in(link, boards, layout, ends)
        given = None if answers is None else (yield from answers_in(link, answers, puzzles, ends))
    else:
        puzzles = yield from puzzles_of(link, boards, layout, ends)
        given = None if answers is None else grids_of("answers", answers, puzzles)
    batch = Validating(puzzles, given, find_mistakes, ends)
    yield from batch.run(link)
    return batch.writer.results


def status(link: Link, *, deadline: float | None = None) -> Plan[proto.GetStatusResponse]:
    """The daemon's version, limits, load and totals."""
    return call(link, proto.GetStatusRequest(), deadline=deadline)


def call(link: Link, request: Message, *, deadline: float | None = None) -> Plan[Any]:
    """Makes the unary call that takes this message of `sudokud.proto`, such as Explain."""
    method, ends = UNARY_METHODS.get(request.DESCRIPTOR.full_name), Deadline(deadline)
    if method is None:
        raise TypeError(f"no unary call takes a {type(request).__name__}")

    def attempt(daemon: Daemon, _: Profile) -> Plan[Any]:
        return (yield Unary(daemon, method, request, ends))

    return link.persist(attempt, ends)
