"""The same calls for asyncio. Cancelling a task stops the daemon's work for it.

>>> async with sudokud.aio.local() as client:
...     solved = await client.solve(boards)
"""

import asyncio
import functools
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import grpc

from . import _calls, _explain, _generate, _parse
from ._connection import Connection
from ._link import Link, Pause, Plan, Step, Stream, Together, Unary

__all__ = ["Client", "local"]

P = ParamSpec("P")
T = TypeVar("T")


def _method(
    plan_of: Callable[Concatenate[Link, P], Plan[T]],
) -> "Callable[Concatenate[Client, P], Coroutine[Any, Any, T]]":
    @functools.wraps(plan_of)
    async def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await _follow(plan_of(self._link, *args, **kwargs))

    return method


class Client(Connection):
    """A connection to a daemon. Tasks may share one, and it may be pickled."""

    solve = _method(_calls.solve)
    validate = _method(_calls.validate)
    generate = _method(_generate.generate)
    explain = _method(_explain.explain)
    parse = _method(_parse.parse)
    status = _method(_calls.status)
    call = _method(_calls.call)

    async def close(self) -> None:
        for daemon in self._link.daemons:
            channel = daemon.close()
            if channel and channel.loop is asyncio.get_running_loop():
                await channel.raw.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def local(workers: int | None = None) -> Client:
    """A client on a daemon of its own, as `sudokud.local` makes. It blocks while that starts."""
    return Client._on_private_daemon(workers)


async def _follow(plan: Plan[T]) -> T:
    try:
        step = next(plan)
        while True:
            try:
                result = await _take(step)
            except grpc.RpcError as failure:
                step = plan.throw(failure)
            else:
                step = plan.send(result)
    except StopIteration as end:
        value: T = end.value
        return value


async def _take(step: Step) -> Any:
    match step:
        case Unary():
            call = step.daemon.channel(asyncio.get_running_loop()).unary(step.method)
            left = step.deadline.left()
            return await call(step.request, timeout=left, metadata=step.daemon.metadata)
        case Together():
            return await asyncio.gather(*map(_response_or_failure, step.calls))
        case Stream():
            return await _stream(step)
        case Pause():
            return await asyncio.sleep(step.seconds)


async def _response_or_failure(step: Unary) -> Any:
    try:
        return await _take(step)
    except grpc.RpcError as failure:
        return failure


async def _stream(step: Stream) -> None:
    call = step.daemon.channel(asyncio.get_running_loop()).stream(step.method)
    responses = call(step.encoded(), timeout=step.deadline.left(), metadata=step.daemon.metadata)
    try:
        async for response in responses:
            step.receive(response)
    finally:
        responses.cancel()
    if step.fault is not None:
        raise step.fault
