"""One line of `./run bench`: a measurement beside its baseline from the same run."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Row:
    work: str
    measured: str
    baseline: str = ""
    ratio: str = ""
    target: str = ""
    # None for a figure that is reported without a target.
    met: bool | None = None
