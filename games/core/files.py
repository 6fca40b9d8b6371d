import sys
from pathlib import Path

from games.core.refusals import Code, Refusal


def read_file(name: str, limit_bytes: int) -> bytes:
    """A path, or `-`. One byte past the limit tells the caller that it is too long."""
    try:
        if name == "-":
            return sys.stdin.buffer.read(limit_bytes + 1)
        with Path(name).open("rb") as file:
            return file.read(limit_bytes + 1)
    except OSError as error:
        raise Refusal(Code.INVALID_REQUEST, f"Cannot read {name}: {error.strerror}.") from None
