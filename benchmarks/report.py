"""One line of `./run bench`: a measurement beside its baseline from the same run."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Row:
    work: str
    measured: str
    baseline: str = ""
    ratio: str = ""
    target: str = ""
    # None for a figure that is reported without a target.
    met: bool | None = None

    def without_target(self) -> "Row":
        return replace(self, target="", met=None)


def linear_time_row(work: str, seconds: float, *, at_a_tenth: float, tenth: int) -> Row:
    growth = seconds / at_a_tenth
    baseline = f"{at_a_tenth:.2f} s for {tenth:,}"
    return Row(work, f"{seconds:.2f} s", baseline, f"{growth:.1f}×", "at most 11×", growth <= 11)


def flat_memory_row(work: str, peak_mb: float, *, smaller_mb: float, smaller: int) -> Row:
    growth = peak_mb / smaller_mb
    baseline = f"{smaller_mb:.0f} MB for {smaller:,}"
    return Row(
        work, f"{peak_mb:.0f} MB", baseline, f"{growth:.2f}×", "at most 1.25×", growth <= 1.25
    )
