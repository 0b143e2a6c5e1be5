"""The client that blocks."""

import functools
import time
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import grpc

from . import _calls, _explain, _generate, _parse
from ._connection import Connection
from ._link import Link, Pause, Plan, Step, Stream, Together, Unary

P = ParamSpec("P")
T = TypeVar("T")


def _method(
    plan_of: Callable[Concatenate[Link, P], Plan[T]],
) -> "Callable[Concatenate[Client, P], T]":
    @functools.wraps(plan_of)
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return _follow(plan_of(self._link, *args, **kwargs))

    return method


class Client(Connection):
    """A connection to a daemon. Threads may share one, and it may be pickled."""

    solve = _method(_calls.solve)
    validate = _method(_calls.validate)
    generate = _method(_generate.generate)
    explain = _method(_explain.explain)
    parse = _method(_parse.parse)
    status = _method(_calls.status)
    call = _method(_calls.call)

    def close(self) -> None:
        for daemon in self._link.daemons:
            if channel := daemon.close():
                channel.raw.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def local(workers: int | None = None) -> Client:
    """A client on a daemon of its own, which ends with the client or with this process.

    The daemon has `workers` threads, by default one for each core. It is the program in
    `SUDOKUD_BINARY`, else that of the `sudokud-bin` package, else `sudokud` on the path. Another
    process that unpickles or inherits the client starts a daemon for itself.
    """
    return Client._on_private_daemon(workers)


def _follow(plan: Plan[T]) -> T:
    try:
        step = next(plan)
        while True:
            try:
                result = _take(step)
            except grpc.RpcError as failure:
                step = plan.throw(failure)
            else:
                step = plan.send(result)
    except StopIteration as end:
        value: T = end.value
        return value


def _take(step: Step) -> Any:
    match step:
        case Unary():
            call = step.daemon.channel().unary(step.method)
            return call(step.request, step.deadline.left(), step.daemon.metadata)
        case Together():
            return _together(step.calls)
        case Stream():
            return _stream(step)
        case Pause():
            return time.sleep(step.seconds)


def _together(steps: list[Unary]) -> list[Any]:
    futures = []
    try:
        for step in steps:
            call = step.daemon.channel().unary(step.method)
            futures.append(call.future(step.request, step.deadline.left(), step.daemon.metadata))
        return [future.exception() or future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()


def _stream(step: Stream) -> None:
    call = step.daemon.channel().stream(step.method)
    responses = call(step.encoded(), step.deadline.left(), step.daemon.metadata)
    try:
        for response in responses:
            step.receive(response)
    finally:
        # Stops the daemon's work if the caller is interrupted.
        responses.cancel()
    if step.fault is not None:
        raise step.fault
