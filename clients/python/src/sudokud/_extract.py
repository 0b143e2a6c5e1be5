"""Picks each puzzle and answer from the boards that the daemon finds in prose.

The choices are those of `sudokud validate --extract`. A prompt may show examples first, so its
puzzle is the last board that has a blank. A reply may change its mind, so its answer is the last
board of the puzzle's size.
"""

from collections.abc import Callable
from typing import TypeAlias

from . import proto
from ._boards import DEFAULT_BOXES, UNFIT, Boards, Source, collect, is_missing
from ._link import Deadline, Link, Plan
from ._parse import read
from ._puzzles import Layout, Listed, ListedGrids, Packed, cells_of, check_count, listed_of

# This many characters are always within the limits of Parse, on a line and on boards.
_ENDING = 16_000

Fits: TypeAlias = Callable[[int, proto.Board], bool]


def puzzles_in(link: Link, boards: Boards, layout: Layout, deadline: Deadline) -> Plan[Listed]:
    """Strings are prompts. Other items are boards as they stand."""
    items = collect("boards", boards)
    if not isinstance(items, list):
        packed = Packed(Source("boards", items, layout.side), layout)
        return Listed(packed.boards(), packed.faults, packed.source.shape)
    prompts = {at: item for at, item in enumerate(items) if isinstance(item, str)}
    found = yield from _find(link, prompts, lambda _, board: _has_blank(board), deadline)
    # Prose has no links, notations or empty boards, but a prompt may be just one of those.
    bare = [at for at, text in found.items() if not text.boards and not text.problems]
    bare = [at for at in bare if len(prompts[at].split()) == 1]
    wholes = yield from read(link, [prompts[at] for at in bare], False, deadline)
    whole_of = dict(zip(bare, wholes, strict=True))

    faults = {}
    for at, text in found.items():
        if text.boards:
            items[at] = (list(filter(_has_blank, text.boards)) or text.boards)[-1].cells
        elif at in whole_of and len(whole_of[at].boards) == 1 and not layout.side:
            items[at] = whole_of[at].boards[0]
        elif at not in whole_of and not _is_bare(prompts[at], layout.side):
            faults[at] = text.problems[-1] if text.problems else "the text has no board"
    return (yield from listed_of(link, items, layout, faults, deadline))


def answers_in(
    link: Link, answers: Boards, puzzles: Listed, deadline: Deadline
) -> Plan[ListedGrids]:
    """The cells of each answer, or "" if a reply has none."""
    items, sides = collect("answers", answers), puzzles.sides()
    check_count("answers", items, puzzles)
    faults: dict[int, str] = {}

    def fits(at: int, board: proto.Board) -> bool:
        return len(board.cells) == sides[at] ** 2

    replies = {at: item for at, item in enumerate(items) if isinstance(item, str)}
    found = yield from _find(link, replies, fits, deadline)

    def answer(at: int, item: object) -> str:
        if not isinstance(item, str):
            return "" if is_missing(item) else cells_of(item, sides[at], at, faults)
        text = found[at]
        if fitting := [board for board in text.boards if fits(at, board)]:
            return fitting[-1].cells
        # The daemon finds no board of a size that only jigsaws have.
        if sides[at] not in DEFAULT_BOXES and _is_bare(item, sides[at]):
            return cells_of(item, sides[at], at, faults)
        if text.problems:
            faults[at] = text.problems[-1]
            return UNFIT
        if len(text.boards) == 1 and _letters(item) == _letters(text.boards[0].cells):
            # A reply that is nothing but a board is the answer, even if its size is wrong.
            return text.boards[0].cells
        return ""

    return ListedGrids([answer(at, item) for at, item in enumerate(items)], faults)


def _find(
    link: Link, texts: dict[int, str], fits: Fits, deadline: Deadline
) -> Plan[dict[int, proto.ParsedText]]:
    """The boards in each text. One that was not read to its end has problems and no boards."""
    parsed = yield from read(link, list(texts.values()), True, deadline)
    found = dict(zip(texts, parsed, strict=True))
    long = [at for at, text in found.items() if text.problems and len(texts[at]) > _ENDING]
    # Only the last board counts, so the ending will do if it has one. Its first word may be cut.
    endings = ["".join(texts[at][-_ENDING:].split(maxsplit=1)[1:]) for at in long]
    for at, ending in zip(long, (yield from read(link, endings, True, deadline)), strict=True):
        if any(fits(at, board) for board in ending.boards):
            found[at] = ending
        else:
            del found[at].boards[:]
    for at, text in found.items():
        if len(texts[at]) <= _ENDING:
            del text.problems[:]
    return found


def _has_blank(board: proto.Board) -> bool:
    return "." in board.cells


def _is_bare(text: str, side: int | None) -> bool:
    """Whether a text is one word, with a character for each cell of this size."""
    return side is not None and [len(word) for word in text.split()] == [side * side]


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))
