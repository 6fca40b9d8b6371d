"""Working out a valid form's passport, and storing it with its charts and whole distribution."""

import array
import json
import zlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from games.bonus import report
from games.bonus.engine.parsing import Source
from games.bonus.engine.question import Question
from games.bonus.models import DistributionPart, JobStatus, Pricing

# NumPy is imported where it is used: most processes that load this module never price anything.
if TYPE_CHECKING:
    from games.bonus.engine.pricing import Priced

_ROWS_PER_PART = 2**15


def work_out(
    source: Source, question: Question, progress: Callable[[float], None] | None = None
) -> "Priced":
    """With nobody to report progress to, raises TooMuchWork rather than take long."""
    from games.bonus.engine.pricing import price

    if progress is None:
        return price(source, question, quick=True)
    return price(source, question, progress=progress)


def store_distribution(pricing: Pricing, priced: "Priced", keep_alive: Callable[[], None]) -> None:
    import numpy as np

    wins = priced.distribution
    columns = (wins.wins, wins.chances, wins.tails[:-1])
    for number, start in enumerate(range(0, len(wins.wins), _ROWS_PER_PART)):
        keep_alive()
        rows = np.column_stack([column[start : start + _ROWS_PER_PART] for column in columns])
        # A second attempt writes the same rows: every figure follows from the form and its seed.
        part = DistributionPart(pricing=pricing, number=number, rows=zlib.compress(rows.data, 1))
        DistributionPart.objects.bulk_create([part], ignore_conflicts=True)


def finished_fields(priced: "Priced") -> dict[str, Any]:
    from games.bonus.charts import chart_data

    passport = priced.passport
    return {
        "status": JobStatus.DONE,
        "progress": 1,
        "name": passport["name"] or report.kind_name(passport),
        "ev": passport["ev"],
        "passport_json": json.dumps(passport),
        "charts_json": json.dumps(chart_data(priced.distribution)),
        "possible_wins": len(priced.distribution.wins),
    }


def distribution_rows(pricing: Pricing) -> Iterator[tuple[float, float, float]]:
    """One part at a time, so that neither memory nor an open read grows with the download."""
    for part_id in list(pricing.parts.order_by("number").values_list("id", flat=True)):
        packed = DistributionPart.objects.get(id=part_id).rows
        numbers = array.array("d", zlib.decompress(packed))
        yield from zip(numbers[0::3], numbers[1::3], numbers[2::3], strict=True)
