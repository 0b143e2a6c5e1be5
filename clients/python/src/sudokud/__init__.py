"""Solves, validates, generates and explains Sudoku boards on a sudokud daemon.

>>> with sudokud.local() as client:
...     solved = client.solve(boards)
>>> solved.solutions[solved.outcome == "unique"]
"""

from . import aio, proto
from ._boards import Boards
from ._client import Client, local
from ._error import Error
from ._generate import Generated
from ._results import Solved, Validated
from ._rules import Rule

__all__ = [
    "Boards",
    "Client",
    "Error",
    "Generated",
    "Rule",
    "Solved",
    "Validated",
    "aio",
    "local",
    "proto",
]
