import io
import re
import subprocess
import tracemalloc
from pathlib import Path

import grpc
import numpy as np
import pandas as pd
import pytest
from conftest import BINARY, EASY, HARD, SOLUTION, STALLER, Start, digits, relabelled

import sudokud
from sudokud import Client, Rule, proto
from sudokud._columns import numbers

GRID = digits(EASY).reshape(9, 9)


@pytest.mark.parametrize(
    ("boards", "shape"),
    [
        (EASY, (9, 9)),
        ([EASY], (9, 9)),
        (iter(["\n".join(EASY[at : at + 9] for at in range(0, 81, 9))]), (9, 9)),
        (np.array([EASY]), (9, 9)),
        (np.array([EASY.encode()]), (9, 9)),
        (pd.Series([EASY.replace(".", "0")], index=[7]), (9, 9)),
        ([GRID.tolist()], (9, 9)),
        ([GRID], (9, 9)),
        (GRID[None].astype(np.int64), (9, 9)),
        (GRID[None].astype(np.float32), (9, 9)),
        (np.asfortranarray(GRID[None]), (9, 9)),
        (GRID.reshape(1, 81), (81,)),
        (pd.DataFrame(GRID.reshape(1, 81)), (81,)),
    ],
)
def test_each_form_of_a_board_is_solved_in_its_shape(
    client: Client, boards: sudokud.Boards, shape: tuple[int, ...]
) -> None:
    solved = client.solve(boards)
    assert solved.outcome.tolist() == ["unique"]
    assert np.array_equal(solved.solutions, digits(SOLUTION).reshape(1, *shape))


def test_the_table_is_what_the_command_line_writes(start: Start) -> None:
    address = start().address
    boards = [EASY, HARD, "." * 81, "55" + EASY[2:], STALLER] * 50
    command = [BINARY, "solve", "--server", address, "--format=csv", "--rate"]
    written = subprocess.run(
        command, input="\n".join(boards), capture_output=True, text=True, check=False
    )
    expected = pd.read_csv(io.StringIO(written.stdout), dtype=str, keep_default_na=False)
    with Client(f"http://{address}") as client:
        table = pd.DataFrame(client.solve(boards, rate=True).columns())

    shared = [name for name in table if name in expected and name != "solve_nanos"]
    assert len(shared) == 12
    for name in shared:
        assert [str(it).lower() for it in table[name]] == list(expected[name].str.lower()), name
    assert table.naked_single[0] == EASY.count(".")
    assert table.solve_nanos.sum() > 0


def test_the_manuals_examples_run(start: Start, capsys: pytest.CaptureFixture) -> None:
    manual = (Path(__file__).parents[3] / "docs/python.md").read_text(encoding="utf-8")
    program = "".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL))
    program, clients = re.subn(r'Client\(".*?"', f"Client({start().address!r}", program)
    exec(program, {})  # noqa: S102
    printed = capsys.readouterr().out
    assert clients == 1
    # A comment after `print` is what it prints.
    promised = re.findall(r"^ *print\(.*\)  # (.*)", program, re.MULTILINE)
    assert len(promised) > 5
    assert [line for line in printed.splitlines() if line in promised] == promised


def test_columns_of_every_width_are_decoded() -> None:
    values = [2**bits + step for bits in range(63) for step in (0, -1)][::-1]
    # After its tag, a column has its length, here in two bytes.
    column = proto.PackedResults(solve_nanos=values).SerializeToString()[3:]
    assert numbers([column]).tolist() == values


def test_a_bad_board_is_an_outcome_that_names_its_fault(client: Client) -> None:
    solved = client.solve([EASY[1:], "é" + EASY[1:], None, "5x" + EASY[2:], EASY])
    assert solved.outcome.tolist() == ["malformed"] * 4 + ["unique"]
    assert not solved.solutions[:4].any()
    details = solved.columns()["detail"]
    assert details[:3].tolist() == [
        "80 cells, but a 9x9 board has 81",
        "'é' at row 1, column 1 is not a symbol",
        "None is not a string",
    ]
    assert "row 1, column 2" in details[3]


@pytest.mark.parametrize("value", [-1, 10, 261, 1.5, np.nan])
def test_a_number_that_is_no_digit_spoils_only_its_board(client: Client, value: float) -> None:
    boards = np.array([GRID] * 3, type(value))
    boards[1, 2, 3] = value
    solved = client.solve(boards)
    assert solved.outcome.tolist() == ["unique", "malformed", "unique"]
    assert solved.details[1].detail.startswith(f"{value} at row 3, column 4 is not")


@pytest.mark.parametrize(
    ("boards", "options", "words"),
    [
        (GRID, {}, "put a single board in a list"),
        (digits(EASY), {}, r"the shape is \(81,\)"),
        (np.zeros((2, 80)), {}, r"\(n, 9, 9\) or \(n, 81\)"),
        ([GRID], {"box": (2, 3)}, r"\(n, 6, 6\)"),
        ([[1, 2], [3]], {}, "differ in length"),
        ([EASY], {"rules": ["diagonals"]}, "'diagonals' is not one of diagonal,"),
        ([EASY], {"algorithm": "fast"}, "algorithm: 'fast'"),
    ],
)
def test_arguments_that_make_no_sense_are_named(
    client: Client, boards: sudokud.Boards, options: dict, words: str
) -> None:
    with pytest.raises(ValueError, match=words):
        client.solve(boards, **options)


def test_no_boards_give_empty_results(client: Client) -> None:
    for boards in ([], np.zeros((0, 9, 9), int)):
        assert client.solve(boards).solutions.shape == (0, 9, 9)
        assert pd.DataFrame(client.solve(boards).columns()).empty
        assert pd.DataFrame(client.validate(boards, find_mistakes=True).columns()).empty


@pytest.mark.parametrize(("side", "box"), [(4, None), (6, None), (6, (3, 2)), (16, None)])
def test_other_sizes_keep_their_boxes(client: Client, side: int, box: tuple | None) -> None:
    board = np.zeros((side, side), int)
    board[0] = np.arange(side, 0, -1)
    [solution] = client.solve([board], box=box).solutions
    rows, cols = box or {4: (2, 2), 6: (2, 3), 16: (4, 4)}[side]
    boxes = solution.reshape(cols, rows, rows, cols).swapaxes(1, 2).reshape(side, side)
    assert np.array_equal(solution[0], board[0])
    for units in (solution, solution.T, boxes):
        assert (np.sort(units) == np.arange(1, side + 1)).all()


def test_options_reach_the_daemon(client: Client) -> None:
    counted = client.solve("." * 16, solution_limit=1000, extra_solution_limit=3)
    assert (counted.solution_count[0], counted.count_is_exact[0]) == (288, True)
    assert len(counted.details[0].extra_solutions) == 3
    for budget in ({"max_recursions": 300}, {"timeout_ms": 1}):
        stopped = client.solve(STALLER, algorithm="backtracking", **budget)
        assert (stopped.outcome[0], stopped.search[0]) == ("limit_reached", "backtracking")
    with pytest.raises(sudokud.Error, match="solution_limit") as refusal:
        client.solve(EASY, solution_limit=10**7)
    assert refusal.value.code == grpc.StatusCode.INVALID_ARGUMENT


def test_scores_are_those_of_a_unary_call(client: Client) -> None:
    request = proto.SolveRequest(board={"cells": EASY}, options={"score": True})
    score = client.call(request).result.score
    assert score >= 1
    assert client.solve([EASY, "." * 81], score=True).score.tolist() == [score, 0]


def test_forms_candidates_and_minimal_puzzles_are_those_of_a_unary_call(client: Client) -> None:
    boards = [EASY, "." * 9 + EASY[9:], "55" + EASY[2:]]
    options = {"canonical": True, "true_candidates": True, "minimize": True}
    solved = client.solve(boards, **options)
    table = solved.columns()
    for at, cells in enumerate(boards):
        result = client.call(proto.SolveRequest(board={"cells": cells}, options=options)).result
        assert (table["canonical"][at], table["minimal"][at]) == (result.canonical, result.minimal)
        assert solved.true_candidates[at].ravel().tolist() == (result.true_candidates or [0] * 81)
        assert np.flatnonzero(solved.redundant_clues[at]).tolist() == result.redundant_clues
    assert np.array_equal(solved.true_candidates[0].ravel(), 1 << digits(SOLUTION).astype(int) - 1)
    assert 17 <= np.count_nonzero(solved.minimal[0]) < 30
    assert 0 not in solved.details


def test_rules_and_regions_hold_for_every_board(client: Client) -> None:
    def count(**options: object) -> list[int]:
        return client.solve(["." * 16] * 2, solution_limit=1000, **options).solution_count.tolist()

    assert count(rules=["diagonal", "antidiagonal"]) == [48, 48]
    assert count(rules=[Rule("cage", cells=[0, 1], value=3)]) == [48, 48]
    # Regions that are the rows leave the Latin squares.
    assert count(regions=np.arange(16).reshape(4, 4) // 4) == [576, 576]


def test_answers_are_judged_and_their_mistakes_marked(client: Client) -> None:
    answers = [SOLUTION, "531" + EASY[3:], SOLUTION[1:], "55" + SOLUTION[2:]]
    judged = client.validate([GRID] * 4, answers, find_mistakes=True)
    assert np.argwhere(judged.mistakes).tolist() == [[1, 0, 2], [3, 0, 1]]
    assert list(judged.details[3].response.changed_clues) == [1]
    table = pd.DataFrame(judged.columns())
    assert table.drop(columns="detail").to_dict("list") == {
        "valid": [True, False, False, False],
        "complete": [True, False, False, True],
        "malformed": [False, False, True, False],
        "puzzle_outcome": ["unique", "unique", "malformed", "unique"],
        "on_track": [True, False, False, False],
        "right_cells": [51, 0, 0, 51],
        "blank_cells": [51, 51, 0, 51],
        "mistake_count": [0, 1, 0, 1],
    }
    assert table.detail[2] == "in the answer, 80 cells, but a 9x9 board has 81"
    with pytest.raises(ValueError, match="there are 1, for 2 boards"):
        client.validate([EASY] * 2, [SOLUTION])


def test_puzzles_are_checked_by_their_rules(client: Client) -> None:
    boards = ["1" + "." * 14 + "1", "11" + "." * 14]
    assert client.validate(boards).valid.tolist() == [True, False]
    assert client.validate(boards, rules=["diagonal"]).valid.tolist() == [False, False]


def test_a_large_job_is_answered_in_order_with_little_memory_beyond_its_arrays(
    client: Client,
) -> None:
    boards, solutions = relabelled(500_000)
    tracemalloc.start()
    solved = client.solve(boards)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert np.array_equal(solved.solutions, solutions)
    assert peak - kept < boards.nbytes / 5
    assert client.validate(boards, solved.solutions).valid.all()
