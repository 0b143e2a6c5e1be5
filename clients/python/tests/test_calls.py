"""generate, explain, parse, and answers in prose."""

import json

import numpy as np
import pandas as pd
import pytest
from conftest import EASY, HARD, SMALL, SMALL_SOLUTION, SOLUTION, command

from sudokud import Client, Error, proto


@pytest.mark.parametrize(
    ("count", "options", "flags"),
    [
        (3, {}, ""),
        (100, {"box": (2, 3), "first_index": 5}, "--box=2x3 --first-index=5"),
        (2, {"clues": (30, 40), "symmetry": "rotate180"}, "--clues=30..40 --symmetry=rotate180"),
        (2, {"difficulty": "easy", "score": (1.2, 2)}, "--difficulty=easy --score=1.2..2"),
        (2, {"rules": "diagonal", "side": 6}, "--rule=diagonal --size=6"),
        (2, {"style": "killer", "side": 6, "rate": True}, "--style=killer --size=6 --rate"),
        (2, {"style": "jigsaw", "side": 5}, "--style=jigsaw --size=5"),
    ],
)
def test_generated_puzzles_are_the_commands(
    client: Client, count: int, options: dict, flags: str
) -> None:
    records = command("generate", "--seed=7", f"--count={count}", *flags.split())
    made = client.generate(count, seed=7, **options)
    table, solutions = pd.DataFrame(made.columns()), [it["solution"] for it in records]
    for name in {"puzzle", "solution", "difficulty", "score"}.intersection(table):
        assert table[name].tolist() == [record[name] for record in records]
    for board, record in zip(made.boards(), records, strict=True):
        assert (board["rules"], board.get("regions")) == (
            record.get("rules", []),
            record.get("regions"),
        )
    assert client.solve(made.boards()).columns()["solution"].tolist() == solutions
    assert [it["solution"] for it in command("solve", text=table.to_csv(index=False))] == solutions
    assert client.solve(table.to_dict("records")).columns()["solution"].tolist() == solutions
    one = client.solve(made.puzzles[:1], box=made.box, regions=made.regions[0], rules=made.rules[0])
    assert np.array_equal(one.solutions, made.solutions[:1])


def test_generate_reports_its_seed_and_names_a_bad_argument(client: Client) -> None:
    made = client.generate(2)
    assert np.array_equal(client.generate(2, seed=made.seed).puzzles, made.puzzles)
    assert client.generate(0, side=6).puzzles.shape == (0, 6, 6)
    for name, value in [("style", "x"), ("rules", "cage"), ("clues", (40, 30)), ("count", -1)]:
        with pytest.raises(ValueError, match=f"^{name}: "):
            client.generate(**{name: value})


def test_each_board_is_explained_in_order(client: Client) -> None:
    explained = client.explain([EASY, SMALL, None, "5x" + EASY[2:]] * 20)
    assert [it.cells for it in explained] == [SOLUTION, SMALL_SOLUTION, "", ""] * 20
    assert explained[0] == client.call(proto.ExplainRequest(board={"cells": EASY}))
    assert (explained[2].outcome, explained[2].detail) == (
        proto.OUTCOME_MALFORMED,
        "None is not a string",
    )
    assert "row 1, column 2" in explained[3].detail
    hints = client.explain([EASY] * 3, [EASY, "531" + EASY[3:], "5"], until_placement=True)
    assert [(len(it.steps), list(it.mistakes)) for it in hints] == [(1, []), (0, [2]), (0, [])]
    assert hints[2].detail.startswith("in the progress, 1 cells")
    with pytest.raises(Error, match="timeout_ms"):
        client.explain(EASY, timeout_ms=10**9)


def test_texts_beyond_one_calls_limits_are_all_read(client: Client) -> None:
    texts = [f"{EASY}\n{HARD}\n"] * 1500 + ["# " + "é" * 30_000 + f"\n{SMALL}"] * 40
    texts += [f"{EASY}\n" * 1025, "#\n" * 600_000, None, "# \ud83d\n" + EASY]
    parsed = client.parse(texts)
    cells = [[board.cells for board in text.boards] for text in parsed]
    assert cells == [[EASY, HARD]] * 1500 + [[SMALL]] * 40 + [[], [], [], [EASY]]
    assert "1024 boards" in parsed[-4].problems[0]
    assert parsed[-3].problems
    assert client.validate(EASY, client.parse(SOLUTION)[0].boards).valid[0]
    assert client.solve(parsed[0].boards).outcome.tolist() == ["unique"] * 2
    with pytest.raises(TypeError, match=r"texts\[1\]"):
        client.parse([EASY, 5])


def rows(cells: str) -> str:
    return "\n".join(" ".join(cells[at : at + 9]) for at in range(0, 81, 9))


PROMPTS = [
    EASY,
    f"An example: {HARD} and a full grid {SOLUTION}. Now solve\n{rows(EASY)}\nlike {SOLUTION}",
    f"Check {SOLUTION} please",
    "." * 81,
    EASY[1:],
    "There is no puzzle here.",
]
REPLIES = [
    SOLUTION,
    EASY,
    f"I think:\n{rows(SOLUTION)}\nDone.",
    f"First {SOLUTION}, but no: {'531' + SOLUTION[3:]} it is",
    f"It is {SOLUTION} just as {SMALL_SOLUTION} was",
    f"Only this far: {SOLUTION[:40] + EASY[40:]} sorry",
    json.dumps([[int(cell) for cell in SOLUTION[at : at + 9]] for at in range(0, 81, 9)]),
    f"Perhaps {SMALL_SOLUTION} then",
    SMALL_SOLUTION,
    SOLUTION[1:],
    "." * 81,
    "x" * 81,
    "I cannot solve this.",
    "",
    None,
    f"Again {EASY} and\n" * 1100 + f"so {SOLUTION} it is",
    f"Given {EASY} " + "hmm " * 20_000 + f"so {SOLUTION} it is",
]


def test_replies_are_graded_as_the_command_grades_them(client: Client) -> None:
    pairs = [(EASY, reply) for reply in REPLIES] + [(prompt, REPLIES[2]) for prompt in PROMPTS]
    text = "\n".join(json.dumps({"puzzle": prompt, "answer": reply}) for prompt, reply in pairs)
    records = command("validate", "--extract", "--mistakes", text=text)
    judged = client.validate(*zip(*pairs, strict=True), extract=True, find_mistakes=True)
    for at, record in enumerate(records):
        ours = (
            judged.valid[at],
            judged.complete[at],
            judged.malformed[at],
            judged.mistakes[at].sum(),
        )
        is_malformed = record["outcome"] == "malformed"
        theirs = record["valid"], record["complete"], is_malformed, len(record["mistakes"])
        assert ours == theirs, at
    assert len(records) == len(judged)
    assert judged.right_cells[:6].tolist() == [51, 0, 51, 50, 51, EASY[:40].count(".")]
    assert judged.on_track[:6].tolist() == [True, True, True, False, True, True]
    assert set(judged.blank_cells[:6]) == {51}


def test_a_reply_that_cannot_be_read_to_its_end_is_not_graded_by_its_start(client: Client) -> None:
    reply = f"Given {EASY}\nso {SOLUTION} " + "hmm " * 20_000
    assert client.validate(EASY, reply, extract=True).malformed[0]


def test_replies_to_variants_and_to_arrays_are_graded(client: Client) -> None:
    for options in ({"style": "killer", "side": 4}, {"style": "jigsaw", "side": 6}, {}):
        made = client.generate(2, seed=1, **options)
        solutions = made.columns()["solution"]
        replies = [f"It is {solutions[0]} I think", solutions[1]]
        boards = made.boards() if options else made.puzzles
        assert client.validate(boards, replies, extract=True).valid.all(), options
    made = client.generate(seed=1, style="jigsaw", side=5)
    assert client.validate(made.boards(), made.columns()["solution"], extract=True).valid[0]
