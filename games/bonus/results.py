"""Working out a passport, and storing it with its charts and whole distribution."""

import array
import json
import zlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from games.bonus import library, report
from games.bonus.engine.parsing import Source
from games.bonus.engine.question import Question
from games.bonus.models import DistributionPart, JobStatus, Pricing
from games.storage.paging import slices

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


def store(pricing: Pricing, priced: "Priced", keep_alive: Callable[[], None]) -> dict[str, Any]:
    """Stores the whole distribution, and gives the fields that then finish the pricing."""
    import numpy as np

    from games.bonus.charts import chart_data

    passport, wins = priced
    texts = {"passport_json": json.dumps(passport), "charts_json": json.dumps(chart_data(wins))}
    rows = np.column_stack((wins.wins, wins.chances, wins.tails[:-1]))
    parts = [zlib.compress(part.data, 1) for part in slices(rows, _ROWS_PER_PART)]
    size = sum(map(len, parts)) + sum(map(len, texts.values()))
    library.make_room(owner_id=pricing.owner_id, size_bytes=size, sparing=[pricing.id])
    for number, packed in enumerate(parts):
        keep_alive()
        # A second attempt writes the same rows: every figure follows from the order and its seed.
        part = DistributionPart(pricing=pricing, number=number, rows=packed)
        DistributionPart.objects.bulk_create([part], ignore_conflicts=True)
    return texts | {
        "status": JobStatus.DONE,
        "progress": 1,
        "name": passport["name"] or report.kind_name(passport),
        "ev": passport["ev"],
        "size_bytes": pricing.size_bytes + size,
    }


def distribution_rows(pricing: Pricing) -> Iterator[tuple[float, float, float]]:
    """One part at a time, so that neither memory nor an open read grows with the download."""
    for part_id in list(pricing.parts.order_by("number").values_list("id", flat=True)):
        packed = DistributionPart.objects.get(id=part_id).rows
        numbers = array.array("d", zlib.decompress(packed))
        yield from zip(numbers[0::3], numbers[1::3], numbers[2::3], strict=True)
