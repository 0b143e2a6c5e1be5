"""The package under Dask, datasets and polars."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from conftest import EASY, HARD, SMALL, Start, command, digits
from distributed import Client as Dask
from distributed import LocalCluster, WorkerPlugin

import sudokud

PROGRAM = Path(__file__).parents[3] / "examples/python/dask_parquet.py"


def test_polars_joins_the_tables_of_any_calls(client: sudokud.Client) -> None:
    parts = [pl.Series(boards, dtype=pl.String) for boards in ([], [EASY], [None], [HARD, SMALL])]
    table = pl.concat(pl.DataFrame(client.solve(part, rate=True).columns()) for part in parts)
    assert table["difficulty"].to_list() == ["simple", "", "expert", "simple"]
    frames = [part.to_frame() for part in parts]
    judged = pl.concat(pl.DataFrame(client.validate(frame).columns()) for frame in frames)
    assert judged["valid"].to_list() == [True, False, True, True]


def test_datasets_maps_in_two_processes(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    from datasets import Dataset

    boards = [EASY] * 4 + [HARD, SMALL, None, EASY]
    with sudokud.local(1) as client:
        expected = client.solve(boards, rate=True).columns()

        def solve(rows: dict) -> dict:
            process = [os.getpid()] * len(rows["puzzle"])
            return {**client.solve(rows["puzzle"], rate=True).columns(), "process": process}

        rows = Dataset.from_dict({"puzzle": boards})
        table = rows.map(solve, batched=True, batch_size=2, num_proc=2).to_dict()
    assert os.getpid() not in table["process"]
    for name in expected.keys() - {"solve_nanos"}:
        assert table[name] == expected[name].tolist(), name


def dataset(folder: Path) -> pd.DataFrame:
    """Eight files, with puzzles as lists, in which later rows repeat earlier ones or their transposes."""
    made = command("generate", "--seed=1", "--count=600")
    puzzles, answers = ([it[name] for it in made] for name in ("puzzle", "solution"))
    for texts in (puzzles, answers):
        texts += ["".join(text[at::9] for at in range(9)) for text in texts[:300]] + texts[:96]
    answers[::7] = puzzles[::7]
    puzzles += [SMALL, SMALL, "55" + EASY[2:], "." * 81]
    answers += [SMALL, SMALL, EASY, EASY]
    rows = pd.DataFrame({"id": range(1000), "puzzle": puzzles, "answer": answers})
    lists = rows.assign(puzzle=[digits(puzzle) for puzzle in puzzles])
    folder.mkdir()
    for part in range(8):
        lists[part * 125 : (part + 1) * 125].to_parquet(
            folder / f"part-{part}.parquet", index=False
        )
    return rows


def test_dask_gives_each_row_once_though_a_worker_is_killed(tmp_path: Path, start: Start) -> None:
    rows, killed = dataset(tmp_path / "in"), tmp_path / "killed"

    class KillOne(WorkerPlugin):
        """Kills the first worker that has judged two partitions, which are then lost."""

        judged = 0

        def transition(self, key: object, start: str, finish: str, **_: object) -> None:
            self.judged += (start, finish) == ("executing", "memory") and "judge" in str(key)
            if self.judged == 2 and not killed.exists():
                killed.touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)

    loopback = dict.fromkeys(["dashboard_address", "worker_dashboard_address"], "127.0.0.1:0")
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **loopback)
    with cluster, Dask(cluster) as dask:
        dask.register_plugin(KillOne())
        flags = ["--answer-column=answer", f"--scheduler={cluster.scheduler_address}"]
        for name, more in {"private": [], "shared": [f"--server={start().address}"]}.items():
            line = [sys.executable, PROGRAM, tmp_path / "in", tmp_path / name, *flags, *more]
            subprocess.run(line, check=True, timeout=300)
            assert killed.exists()

    out, shared = (
        pd.read_parquet(tmp_path / name).sort_values(["input_part", "input_row"], ignore_index=True)
        for name in ("private", "shared")
    )
    assert out.equals(shared)
    assert out.id.tolist() == rows.id.tolist()
    text = rows.to_json(orient="records", lines=True)
    solved = command("solve", "--rate", "--canonical", text=text)
    for name in ("outcome", "solution", "difficulty", "canonical"):
        assert out[f"sudokud_{name}"].tolist() == [it[name] for it in solved], name
    assert out.sudokud_valid.tolist() == [it["valid"] for it in command("validate", text=text)]
    kept = [int(it["id"]) for it in command("dedup", text=text)]
    assert out.id[~out.duplicate].tolist() == kept
    assert len(kept) == 603
