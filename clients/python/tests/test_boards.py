"""The forms that boards and options come in, and the tables that results go out in."""

import json
from pathlib import Path

import grpc
import numpy as np
import pandas as pd
import pytest
from conftest import EASY, HARD, SMALL, SMALL_SOLUTION, SOLUTION, Start, command, digits

from sudokud import Client, Error, Rule, proto

GRID = digits(EASY).reshape(9, 9)
VARIANTS = Path(__file__).parents[3] / "examples/variants.jsonl"
QUESTIONS = ["rate", "score", "canonical", "true_candidates", "minimize", "suspects"]


def test_masked_cells_are_blanks(client: Client) -> None:
    full = digits(SOLUTION).reshape(9, 9)
    masked = np.ma.array([full, full], mask=[np.ones((9, 9)), GRID == 0])
    for boards in (masked, list(masked), [list(board) for board in masked]):
        solved = client.solve(boards)
        assert solved.outcome.tolist() == ["multiple", "unique"]
        assert solved.clue_count.tolist() == [0, 30]
    assert client.validate([EASY] * 2, masked).complete.tolist() == [False, False]


@pytest.mark.parametrize("copies", [1, 100])
@pytest.mark.parametrize("small", [SMALL, digits(SMALL).reshape(4, 4), digits(SMALL).tolist()])
@pytest.mark.parametrize("large", [EASY, GRID])
def test_each_size_is_answered(client: Client, copies: int, small: object, large: object) -> None:
    boards, answers = [large, small, large] * copies, [SOLUTION, SMALL_SOLUTION, SOLUTION] * copies
    solved = client.solve(boards)
    assert solved.columns()["solution"].tolist() == answers
    assert [grid.shape for grid in solved.solutions[:3]] == [(9, 9), (4, 4), (9, 9)]
    assert client.validate(boards, solved.solutions).valid.all()
    answers[1], answers[2] = "13" + SMALL[2:], SMALL_SOLUTION
    judged = client.validate(boards, answers, find_mistakes=True)
    assert np.argwhere(judged.mistakes[1]).tolist() == [[0, 1]]
    assert judged.columns()["detail"][2] == "in the answer, 16 cells, but a 9x9 board has 81"


def test_every_route_gives_the_same_results(client: Client) -> None:
    boards = [EASY, HARD, "." * 9 + EASY[9:], "55" + EASY[2:], "531" + EASY[3:], "x", None]
    answers = [SOLUTION, HARD, SOLUTION, SOLUTION, "", SOLUTION, SOLUTION]
    options = dict.fromkeys(QUESTIONS, True) | {"score": False}
    found = []
    # By a unary call, a packed stream, and each of those with a message for each board.
    for more in ([], [SOLUTION] * 70, [SMALL], [SMALL] * 70):
        solved = client.solve(boards + more, **options)
        judged = client.validate(boards + more, answers + more, find_mistakes=True)
        arrays = [
            *(it for name, it in solved.columns().items() if name != "solve_nanos"),
            *judged.columns().values(),
            *(solved.true_candidates, solved.redundant_clues, solved.suspect_clues),
            judged.mistakes,
        ]
        rows = [[np.asarray(it).tolist() for it in array[:7]] for array in arrays]
        found.append([rows, *([at for at in it.details if at < 7] for it in (solved, judged))])
    assert found[1:] == found[:1] * 3


@pytest.mark.parametrize("copies", [1, 600])
def test_dicts_keep_their_own_regions_and_rules(client: Client, copies: int) -> None:
    boards = [json.loads(line) for line in VARIANTS.read_text().splitlines()]
    solutions = [record["solution"] for record in command("solve", VARIANTS)]
    assert client.solve(boards * copies).columns()["solution"].tolist() == solutions * copies
    assert client.validate(boards * copies, solutions * copies).valid.all()


def test_dicts_may_come_from_a_table_and_stand_among_other_boards(client: Client) -> None:
    empty, diagonal = "." * 16, {"kind": "diagonal", "cells": None}
    boards = [
        {"puzzle": np.zeros((4, 4), int), "regions": None, "rules": np.array([diagonal])},
        {"cells": empty, "rules": [Rule("cage", np.array([0, 1]), 3)], "box_rows": np.nan},
        empty,
        proto.Board(cells=empty),
        {"cells": empty, "rules": [{"kind": "spiral"}]},
        {"note": "nothing"},
    ]
    solved = client.solve(boards, solution_limit=1000)
    assert solved.solution_count.tolist() == [48, 48, 288, 288, 0, 0]
    assert solved.solutions.shape == (6, 4, 4)
    assert "spiral" in solved.details[4].detail
    assert solved.outcome[5] == "malformed"
    both = client.solve(boards[:4], rules=Rule("even", [5]), solution_limit=1000)
    assert both.solution_count[[0, 2, 3]].tolist() == [24, 144, 144]
    with pytest.warns(UserWarning, match=r"boards\[0\]"):
        client.solve({"cells": empty, "rules": "Digits rise along each grey line."})


def test_the_calls_box_holds_for_a_dict_that_has_none(client: Client) -> None:
    [tall] = client.generate(seed=1, box=(3, 2)).boards()
    solved = client.solve([tall, {"puzzle": tall["puzzle"]}], box=(3, 2))
    assert solved.outcome.tolist() == ["unique", "unique"]
    assert np.array_equal(*solved.solutions)
    table = pd.DataFrame(client.generate(seed=1, box=(3, 2)).columns())
    assert np.array_equal(client.solve(table.to_dict("records")).solutions[0], solved.solutions[0])


def test_listed_requests_fit_the_daemons_limit(start: Start) -> None:
    with Client(start("--max-message-bytes=1024").address) as client:
        assert set(client.solve([EASY, SMALL] * 100).outcome) == {"unique"}


@pytest.mark.parametrize("missing", [pd.NA, None, np.nan])
def test_a_missing_board_or_answer_spoils_only_itself(client: Client, missing: object) -> None:
    for alone in ([missing], pd.Series([missing]), pd.Series([missing], dtype="string")):
        assert client.solve(alone).outcome.tolist() == ["malformed"]
        assert client.validate(EASY, alone).malformed.tolist() == [True]
    for board in (EASY, digits(EASY)):
        assert client.solve(pd.Series([missing, board])).outcome.tolist() == ["malformed", "unique"]


def test_a_missing_cell_spoils_only_its_board(client: Client) -> None:
    frame = pd.DataFrame([digits(EASY)] * 2, dtype="Int64")
    frame.iloc[1, 10] = pd.NA
    solved = client.solve(frame)
    assert solved.outcome.tolist() == ["unique", "malformed"]
    assert solved.solutions.shape == (2, 81)
    assert "row 2, column 2" in solved.details[1].detail


def test_a_frame_of_one_column_is_that_column(client: Client) -> None:
    frame = pd.DataFrame({"puzzle": [EASY, HARD]})
    assert client.solve(frame).outcome.tolist() == ["unique", "unique"]
    with pytest.raises(TypeError, match="a string for each board"):
        client.solve(frame.assign(solution=SOLUTION))


def test_a_box_may_be_an_array_and_a_rule_may_stand_alone(client: Client) -> None:
    cage = Rule("cage", cells=[0, 1], value=3)
    solved = client.solve("." * 16, box=np.array([2, 2]), rules=cage, solution_limit=1000)
    assert solved.solution_count[0] == 48
    with pytest.raises(ValueError, match="box: .* two whole numbers"):
        client.solve(EASY, box=[3, 3, 3])


@pytest.mark.parametrize("count", [1, 100])
def test_a_rule_that_makes_no_sense_fails_the_call(client: Client, count: int) -> None:
    with pytest.raises(Error) as failure:
        client.solve([EASY] * count, rules=Rule("cage", cells=[0, 500]))
    assert failure.value.code == grpc.StatusCode.INVALID_ARGUMENT


def test_columns_depend_on_the_options_alone(client: Client) -> None:
    options = dict.fromkeys(QUESTIONS, True) | {"score": False}
    calls = ([], [EASY], [None], [HARD, SMALL])
    types = [pd.DataFrame(client.solve(boards, **options).columns()).dtypes for boards in calls]
    assert all(each.equals(types[0]) for each in types)


@pytest.mark.parametrize("more", [0, 70])
def test_the_table_tells_a_score_from_a_lower_bound_and_from_none(
    client: Client, more: int
) -> None:
    # Scoring HARD takes many times as long as this.
    solved = client.solve([EASY, "." * 81, HARD] + [SOLUTION] * more, score=True, timeout_ms=50)
    table = pd.DataFrame(solved.columns())[:3]
    assert table.score.isna().tolist() == [False, True, False]
    assert table.score_is_lower_bound.tolist() == [False, False, True]


def test_suspects_are_those_of_the_command(client: Client) -> None:
    boards = [{"cells": "531" + EASY[3:]}, {"cells": SMALL, "rules": [{"kind": "diagonal"}]}]
    boards[1]["rules"].append({"kind": "even", "cells": [0]})
    records = command("solve", "--suspects", text="\n".join(map(json.dumps, boards)))
    solved = client.solve(boards, suspects=True)
    assert solved.suspect_clues[0][0, 2]
    for at, record in enumerate(records):
        assert solved.suspect_clues[at].sum() == len(record["suspect_clues"])
        assert len(solved.suspect_rules.get(at, [])) == len(record["suspect_rules"])
    ruled = client.solve([SMALL] * 70, rules=Rule("even", [0]), suspects=True)
    assert ruled.suspect_rules[69] == [0]
