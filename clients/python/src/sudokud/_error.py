"""The package's exception."""

import grpc


class Error(Exception):
    """A call failed, and making it again did not help or would not."""

    def __init__(self, message: str, code: grpc.StatusCode) -> None:
        super().__init__(message, code)
        self.code = code
        """The status of the last attempt."""

    def __str__(self) -> str:
        return f"{self.args[0]} ({self.code.name})"
