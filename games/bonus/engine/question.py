"""What is asked about a bonus, beyond what every passport answers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from games.bonus.engine import limits
from games.bonus.engine.format import bounded, whole
from games.bonus.engine.numbers import number_list, number_text
from games.core.refusals import Code, Refusal

Value = TypeVar("Value")

STANDARD_THRESHOLDS = tuple(map(Fraction, (10, 25, 50, 100)))
QUANTILES = {str(percent): Fraction(percent, 100) for percent in (50, 75, 90, 99)}


class BadOption(Refusal):
    def __init__(self, name: str, said: str) -> None:
        super().__init__(Code.INVALID_REQUEST, f"In the option {name}: {said}.")
        self.name, self.said = name, said


@dataclass(frozen=True)
class Question:
    at: tuple[Fraction, ...] = ()
    hit: Fraction = Fraction(10)
    simulate: int | None = None
    seed: int = 0
    target_rtp: Fraction = Fraction(96, 100)

    @property
    def thresholds(self) -> dict[str, Fraction]:
        return {number_text(at): at for at in sorted({*STANDARD_THRESHOLDS, *self.at})}


def ask(
    *,
    at: Iterable[object] | str = (),
    hit: object = None,
    simulate: object = None,
    seed: object = None,
    target_rtp: object = None,
) -> Question:
    """Checks the options as typed. One that is None or empty keeps its default."""
    amount = bounded(limits.MAX_AMOUNT)
    if isinstance(at, str):
        at = _option("at", at, lambda text: number_list(str(text)), list[str]())
    thresholds = [threshold for threshold in at if threshold != ""]
    if len(thresholds) > limits.MAX_THRESHOLDS:
        raise BadOption("at", f"ask for {limits.MAX_THRESHOLDS} thresholds at most")
    return Question(
        at=tuple(_option("at", threshold, amount, Fraction(0)) for threshold in thresholds),
        hit=_option("hit", hit, amount, Question.hit),
        simulate=_option("simulate", simulate, whole(1, limits.MAX_RUNS), None),
        seed=_option("seed", seed, whole(0, limits.MAX_SEED), Question.seed),
        target_rtp=_option("target_rtp", target_rtp, _share, Question.target_rtp),
    )


def _share(value: object) -> Fraction:
    share = bounded(limits.MAX_AMOUNT, above_zero=True)(value)
    if share > 2:
        raise ValueError(f"it must be a share such as 0.96 or 96%, not {number_text(share)}")
    return share


def _option(name: str, typed: object, check: Callable[[object], Value], default: Value) -> Value:
    if typed is None or typed == "":
        return default
    try:
        return check(typed)
    except ValueError as error:
        raise BadOption(name, str(error)) from None
