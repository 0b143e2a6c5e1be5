import asyncio
import pickle

import grpc
import numpy as np
import pytest
from conftest import EASY, SMALL, SOLUTION, STALLER, Start, eventually, relabelled

from sudokud import Client, Error, aio
from sudokud._boards import Source


def test_each_call_gives_what_the_plain_client_does(client: Client) -> None:
    boards, solutions = relabelled(20_000)

    async def run() -> list:
        async with aio.local(1) as private:
            return await asyncio.gather(
                private.solve(boards),
                private.validate(EASY, f"It is {SOLUTION} now", extract=True),
                private.generate(100, seed=1, side=4),
                private.explain([SMALL, "x"]),
                private.parse([EASY]),
                private.status(),
            )

    solved, judged, made, explained, parsed, status = asyncio.run(run())
    assert np.array_equal(solved.solutions, solutions)
    assert judged.valid[0] and status.workers == 1
    assert np.array_equal(made.puzzles, client.generate(100, seed=1, side=4).puzzles)
    assert (explained, parsed) == (client.explain([SMALL, "x"]), client.parse([EASY]))


def test_a_client_outlives_its_loop_and_moves_to_another_daemon(start: Start) -> None:
    first, second = start(), start()
    client = pickle.loads(pickle.dumps(aio.Client([first.address, second.address])))
    assert asyncio.run(client.solve(EASY)).outcome[0] == "unique"
    first.kill()
    assert asyncio.run(client.solve([EASY] * 100)).outcome[99] == "unique"


def test_a_stream_that_breaks_is_carried_on(start: Start, monkeypatch: pytest.MonkeyPatch) -> None:
    first, second, pack = start(), start(), Source.pack
    boards, solutions = relabelled(60_000)

    def killing(source: Source, start: int, stop: int) -> bytes:
        if start > 30_000:
            first.kill()
        return pack(source, start, stop)

    monkeypatch.setattr(Source, "pack", killing)
    client = aio.Client([first.address, second.address])
    assert np.array_equal(asyncio.run(client.solve(boards)).solutions, solutions)


@pytest.mark.parametrize("count", [1, 100])
def test_a_cancelled_task_and_a_deadline_stop_the_work(start: Start, count: int) -> None:
    address, slow = start().address, {"algorithm": "backtracking", "timeout_ms": 60_000}

    async def run(watcher: Client) -> None:
        async with aio.Client(address) as client:
            task = asyncio.create_task(client.solve([STALLER] * count, **slow))
            await asyncio.to_thread(eventually, lambda: watcher.status().load.busy_workers)
            task.cancel()
            await asyncio.to_thread(eventually, lambda: not watcher.status().load.busy_workers)
            assert task.cancelled()
            with pytest.raises(Error) as failure:
                await client.solve([STALLER] * count, **slow, deadline=0.1)
            assert failure.value.code == grpc.StatusCode.DEADLINE_EXCEEDED

    with Client(address) as watcher:
        asyncio.run(run(watcher))
