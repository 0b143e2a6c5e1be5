"""The plan of `explain`. The daemon explains one board a call, so several calls go at once."""

import grpc
from numpy.typing import ArrayLike

from . import proto
from ._boards import Boards
from ._daemon import Daemon, Profile
from ._link import Deadline, Link, Plan, Together, Unary
from ._puzzles import Box, Layout, grids_of, puzzles_of
from ._rules import Rules

_CALLS_AT_ONCE = 32


def explain(
    link: Link,
    boards: Boards,
    progress: Boards | None = None,
    *,
    box: Box | None = None,
    regions: ArrayLike | None = None,
    rules: Rules = (),
    step_limit: int = 0,
    until_placement: bool = False,
    timeout_ms: int = 0,
    deadline: float | None = None,
) -> Plan[list[proto.ExplainResponse]]:
    """The steps by which a player can solve each board. A bad board is `OUTCOME_MALFORMED`.

    `progress` has each board as its player has filled it. `step_limit`, `until_placement` and
    `timeout_ms` are the fields of `ExplainRequest`, and the rest are as in `solve`.
    """
    ends = Deadline(deadline)
    puzzles = yield from puzzles_of(link, boards, Layout(box, regions, rules), ends)
    messages = puzzles.boards()
    needs = [*puzzles.needs, *(["until_placement"] if until_placement else [])]
    games, faults = [""] * len(messages), puzzles.faults
    if progress is not None:
        grids = grids_of("progress", progress, puzzles)
        games = grids.texts()
        faults = {at: f"in the progress, {fault}" for at, fault in grids.faults.items()} | faults
        needs.append("progress")
    explained: list[proto.ExplainResponse] = []

    def request(index: int) -> proto.ExplainRequest:
        return proto.ExplainRequest(
            board=messages[index],
            progress=games[index],
            step_limit=step_limit,
            until_placement=until_placement,
            timeout_ms=timeout_ms,
        )

    def attempt(daemon: Daemon, profile: Profile) -> Plan[None]:
        profile.require(needs)
        while indices := range(len(explained), len(messages))[:_CALLS_AT_ONCE]:
            calls = [Unary(daemon, "Explain", request(index), ends) for index in indices]
            for index, response in zip(indices, (yield Together(calls)), strict=True):
                if isinstance(response, grpc.RpcError):
                    response = _malformed(response, faults.get(index))
                explained.append(response)

    yield from link.persist(attempt, ends, explained.__len__)
    return explained


def _malformed(failure: grpc.RpcError, fault: str | None) -> proto.ExplainResponse:
    """Raises the failure, unless it blames the board. A refusal starts with the field's name."""
    details = failure.details() or ""
    is_invalid = failure.code() == grpc.StatusCode.INVALID_ARGUMENT
    if not is_invalid or not details.startswith(("board", "progress")):
        raise failure
    return proto.ExplainResponse(
        outcome=proto.OUTCOME_MALFORMED,
        ending=proto.ENDING_NO_SINGLE_SOLUTION,
        detail=fault or details,
    )
