"""Solves, grades and deduplicates a partitioned Parquet dataset on a Dask cluster.

    pip install ./clients/python ./clients/binary 'dask[dataframe,distributed]'
    python examples/python/dask_parquet.py train/ graded/ --answer-column prediction

Each row comes out once, with its own columns and the results. `duplicate` marks a row whose
puzzle is a shuffle of an earlier row's, so `rows[~rows.duplicate]` is the deduplicated dataset.
Rows come out in no order: `input_part` and `input_row` give the one that they had.
"""

import argparse
import contextlib

import dask
import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
import pyarrow.dataset
from distributed import Client, LocalCluster

import sudokud

# A result takes the prefix, so that it replaces no column of the dataset, such as `solution`.
PREFIX = "sudokud_"
RESULTS = ["outcome", "solution", "difficulty", "canonical", "detail"]
GRADES = ["valid", "on_track", "right_cells", "blank_cells"]
CANONICAL = PREFIX + "canonical"


def judge(
    rows: pd.DataFrame,
    client: sudokud.Client,
    puzzles: str,
    answers: str | None,
    partition_info: dict[str, int] | None = None,
) -> pd.DataFrame:
    """Adds the results to one partition."""
    solved = client.solve(rows[puzzles], rate=True, canonical=True).columns()
    added = {PREFIX + name: solved[name] for name in RESULTS}
    if answers is not None:
        graded = client.validate(rows[puzzles], rows[answers], find_mistakes=True).columns()
        added |= {PREFIX + name: graded[name] for name in GRADES}
    part = 0 if partition_info is None else partition_info["number"]
    rows = rows.assign(**added, input_part=part, input_row=range(len(rows)))
    # Boards that have no canonical form are spread by their position, and not sent to one worker.
    key = rows[CANONICAL].where(rows[CANONICAL] != "", rows.input_row.astype(str))
    return rows.assign(sudokud_key=key)


def mark_duplicates(rows: pd.DataFrame) -> pd.DataFrame:
    """All the rows of one canonical form are in this partition."""
    rows = rows.drop(columns="sudokud_key").sort_values(["input_part", "input_row"])
    return rows.assign(duplicate=rows.duplicated(CANONICAL) & (rows[CANONICAL] != ""))


def schema_of(empty: pd.DataFrame, source: str) -> pa.Schema:
    """pandas has no type for a column of lists, so such a column takes the dataset's."""
    stored = pyarrow.dataset.dataset(source, partitioning="hive").schema
    fields = pa.Schema.from_pandas(empty, preserve_index=False)
    types = {it.name: it.type for it in stored}
    return pa.schema(
        it.with_type(types.get(it.name, pa.string())) if it.type == pa.null() else it
        for it in fields
    )


def run(client: sudokud.Client, source: str, out: str, puzzles: str, answers: str | None) -> None:
    rows = dd.read_parquet(source)
    # A call with no boards gives the columns and their types, which Dask needs in advance.
    empty = judge(dd.utils.make_meta(rows), client, puzzles, answers)
    # The client is pickled to the workers. Dask runs a lost worker's partitions again, and each
    # partition has a file of its own, so no row is lost or written twice.
    judged = rows.map_partitions(judge, client, puzzles, answers, meta=empty)
    marked = judged.shuffle("sudokud_key").map_partitions(mark_duplicates)
    marked.to_parquet(out, write_index=False, schema=schema_of(mark_duplicates(empty), source))


def main() -> None:
    parser = argparse.ArgumentParser(description="Solves, grades and deduplicates Parquet files.")
    parser.add_argument("source", help="a folder of Parquet files, which every worker can read")
    parser.add_argument("out", help="a new folder for the results")
    parser.add_argument("--column", default="puzzle", help="the puzzles, as strings or lists")
    parser.add_argument("--answer-column", help="answers to grade")
    parser.add_argument("--scheduler", help="Dask's address; by default, a cluster on this machine")
    parser.add_argument("--server", help="a shared daemon; by default, each worker has its own")
    args = parser.parse_args()
    with contextlib.ExitStack() as stack:
        # Dask would turn a column of lists into their text.
        stack.enter_context(dask.config.set({"dataframe.convert-string": False}))
        cluster = args.scheduler or stack.enter_context(
            LocalCluster(
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                worker_dashboard_address="127.0.0.1:0",
                threads_per_worker=1,
            )
        )
        stack.enter_context(Client(cluster))
        # Dask has a worker for each core already, so each one's daemon takes a single thread.
        client = sudokud.Client(args.server, retry_for=60) if args.server else sudokud.local(1)
        run(stack.enter_context(client), args.source, args.out, args.column, args.answer_column)


if __name__ == "__main__":
    main()
