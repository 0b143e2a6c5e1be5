"""Solves and validates arrays of Sudoku boards on a sudokud daemon.

>>> with sudokud.Client("127.0.0.1:50051") as client:
...     solved = client.solve(boards)
>>> solved.solutions[solved.outcome == "unique"]
"""

from . import proto
from ._boards import Boards, Rule
from ._client import Client
from ._link import Error
from ._results import Solved, Validated

__all__ = ["Boards", "Client", "Error", "Rule", "Solved", "Validated", "proto"]
