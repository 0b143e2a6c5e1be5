"""Gets a result for each board: by one unary call if they are few, and else by a stream."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import grpc
from google.protobuf.message import Message

from . import proto
from ._boards import Source
from ._contract import columnar_response, response_of
from ._daemon import Daemon, Profile
from ._error import Error
from ._link import Deadline, Link, Plan, Stream, Unary, is_too_large
from ._puzzles import Grids, Packed, Puzzles
from ._writers import SolvedWriter, ValidatedWriter

# Beyond this many boards, a message for each costs Python more than opening a stream does.
_FEW_BOARDS = 64

# Enough that Python's cost for a message is small, and little enough to stay in the cache.
_REQUEST_BYTES = 512 << 10

# More than a request takes besides its cells, regions and rules; and an item besides its own.
_ENVELOPE_BYTES = 128
_ITEM_BYTES = 8

_QUESTIONS = ("rate", "score", "canonical", "true_candidates", "minimize", "suspects")


class Batch(ABC):
    """Results come in order, so a new stream starts where the last one stopped."""

    unary_method: str
    stream_method: str
    writer: SolvedWriter | ValidatedWriter

    def __init__(self, puzzles: Puzzles, deadline: Deadline) -> None:
        self._puzzles = puzzles
        self._deadline = deadline
        self._answered = 0

    @abstractmethod
    def _meet(self, profile: Profile) -> None:
        """Checks that this daemon has the call's options."""

    @abstractmethod
    def _items(self) -> Sequence[Any]:
        """A message for each board."""

    @abstractmethod
    def _unary_request(self) -> Message: ...

    @abstractmethod
    def _listed_request(self, items: Sequence[Any]) -> Message: ...

    @abstractmethod
    def _packed_request(self, packed: proto.PackedBoards, start: int, stop: int) -> Any:
        """The request for these boards, but for their cells."""

    def _grids_per_board(self) -> int:
        return 1

    def run(self, link: Link) -> Plan[None]:
        return link.persist(self._attempt, self._deadline, lambda: self._answered)

    def _attempt(self, daemon: Daemon, profile: Profile) -> Plan[None]:
        profile.require(self._puzzles.needs)
        self._meet(profile)
        count = len(self._puzzles)
        if (
            count <= _FEW_BOARDS
            and not self._answered
            and self.unary_method in profile.capabilities
        ):
            yield from self._call(daemon)
        if self._answered < count:
            yield self._stream(daemon, profile.limits)
        if self._answered != count:
            cause = f"{daemon.address}: {self._answered} results came for {count} boards"
            raise Error(cause, grpc.StatusCode.DATA_LOSS)

    def _call(self, daemon: Daemon) -> Plan[None]:
        """Answers all the boards, or leaves them all to a stream."""
        try:
            response = yield Unary(daemon, self.unary_method, self._unary_request(), self._deadline)
        except grpc.RpcError as failure:
            if is_too_large(failure):
                return
            raise
        # A stream tells rules that make no sense, which fail the call, from a bad board.
        has_layout = isinstance(self._puzzles, Packed) and self._puzzles.layout.is_stated
        if has_layout and any(map(_is_malformed, response.results)):
            return
        for result in response.results:
            self._write(result)

    def _write(self, result: Any) -> None:
        result.index = self._answered
        self.writer.write(result)
        self._answered += 1

    def _stream(self, daemon: Daemon, limits: proto.Limits) -> Stream:
        offset = self._answered

        def expect(index: int) -> None:
            if offset + index != self._answered:
                cause = f"{daemon.address}: results came out of order"
                raise Error(cause, grpc.StatusCode.DATA_LOSS)

        def receive_packed(response: bytes) -> None:
            packed = columnar_response(self.stream_method).FromString(response).packed
            expect(packed.first_index)
            self._answered += self.writer.write_packed(packed, offset)

        def receive_listed(response: bytes) -> None:
            for result in response_of(self.stream_method).FromString(response).results:
                expect(result.index)
                self._write(result)

        stream = functools.partial(Stream, daemon, self.stream_method, deadline=self._deadline)
        if isinstance(self._puzzles, Packed):
            return stream(self._packed_requests(self._puzzles, offset, limits), receive_packed)
        return stream(self._listed_requests(offset, limits), receive_listed)

    def _packed_requests(
        self, puzzles: Packed, offset: int, limits: proto.Limits
    ) -> Iterator[Message]:
        packed = proto.PackedBoards(**puzzles.fields)
        room = min(limits.max_message_bytes - packed.ByteSize() - _ENVELOPE_BYTES, _REQUEST_BYTES)
        step = max(room // (puzzles.source.cells * self._grids_per_board()), 1)
        for start in range(offset, len(puzzles), step):
            # A message keeps every value that it is given, so the cells go into a new one.
            request = self._packed_request(packed, start, start + step)
            request.packed.cells = puzzles.source.pack(start, start + step)
            yield request

    def _listed_requests(self, offset: int, limits: proto.Limits) -> Iterator[Message]:
        room = min(limits.max_message_bytes - _ENVELOPE_BYTES, _REQUEST_BYTES)
        some: list[Any] = []
        size = 0
        for item in self._items()[offset:]:
            item_size = item.ByteSize() + _ITEM_BYTES
            if some and (size + item_size > room or len(some) == limits.max_boards_per_message):
                yield self._listed_request(some)
                some, size = [], 0
            some.append(item)
            size += item_size
        yield self._listed_request(some)


def _is_malformed(result: proto.SolveResult | proto.ValidateResult) -> bool:
    if isinstance(result, proto.SolveResult):
        return result.outcome == proto.OUTCOME_MALFORMED
    return bool(result.malformed)


class Solving(Batch):
    unary_method = "SolveMany"
    stream_method = "SolveBatch"
    writer: SolvedWriter

    def __init__(self, puzzles: Puzzles, options: proto.SolveOptions, deadline: Deadline) -> None:
        super().__init__(puzzles, deadline)
        self._options = options
        self.writer = SolvedWriter(puzzles, options)

    def _meet(self, profile: Profile) -> None:
        profile.require(name for name in _QUESTIONS if getattr(self._options, name))

    def _items(self) -> list[proto.Board]:
        return self._puzzles.boards()

    def _unary_request(self) -> Message:
        return proto.SolveManyRequest(boards=self._items(), options=self._options)

    def _listed_request(self, items: Sequence[Any]) -> Message:
        return proto.SolveBatchRequest(boards=items, options=self._options)

    def _packed_request(self, packed: proto.PackedBoards, start: int, stop: int) -> Any:
        return proto.SolveBatchRequest(packed=packed, options=self._options)


class Validating(Batch):
    unary_method = "ValidateMany"
    stream_method = "ValidateBatch"
    writer: ValidatedWriter

    def __init__(
        self, puzzles: Puzzles, answers: Grids | None, find_mistakes: bool, deadline: Deadline
    ) -> None:
        super().__init__(puzzles, deadline)
        self._answers = answers
        self._find_mistakes = find_mistakes
        faults = {} if answers is None else answers.faults
        self.writer = ValidatedWriter(puzzles, faults, find_mistakes)

    def _meet(self, profile: Profile) -> None:
        if self._find_mistakes and "on_track" not in profile.capabilities:
            self.writer.forgo_credit()

    def _grids_per_board(self) -> int:
        return 1 if self._answers is None else 2

    def _items(self) -> list[proto.ValidateRequest]:
        boards = self._puzzles.boards()
        answers = [""] * len(boards) if self._answers is None else self._answers.texts()
        return [
            proto.ValidateRequest(
                board=board,
                answer=answer,
                require_answer=self._answers is not None,
                find_mistakes=self._find_mistakes,
            )
            for board, answer in zip(boards, answers, strict=True)
        ]

    def _unary_request(self) -> Message:
        return proto.ValidateManyRequest(items=self._items())

    def _listed_request(self, items: Sequence[Any]) -> Message:
        return proto.ValidateBatchRequest(items=items)

    def _packed_request(self, packed: proto.PackedBoards, start: int, stop: int) -> Any:
        request = proto.ValidateBatchRequest(packed=packed, find_mistakes=self._find_mistakes)
        if isinstance(self._answers, Source):
            request.packed_answers = self._answers.pack(start, stop)
        return request
