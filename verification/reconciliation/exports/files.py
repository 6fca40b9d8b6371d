"""A period's tables as a download."""

from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal

from django.http import StreamingHttpResponse

from games.core.refusals import Code, Refusal
from games.house.events import record_event
from games.players.models import Player
from games.web.downloads import Cell, csv_download, download
from verification.reconciliation.exports import listed, reported, workbook
from verification.reconciliation.exports.sheets import Row, Sheet, in_zone, statement
from verification.reconciliation.reports.periods import Period

TABLES: dict[str, Callable[[Period], Sheet]] = {
    "summary": reported.summary,
    "days": reported.days,
    "games": reported.games,
    "trailing": reported.trailing,
    "bet_kinds": reported.bet_kinds,
    "balances": reported.balances,
    "player_balances": listed.player_balances,
    "large_payouts": listed.large_payouts,
    "adjustments": listed.adjustments,
    "findings": reported.findings,
    "resolutions": reported.resolutions,
    "restatements": reported.restatements,
    "rounds": listed.rounds,
}
# Every table but the rounds.
WHOLE_REPORT = "report"
FORMATS = ("xlsx", "csv")
# A workbook cannot be sent until it is complete, and this many rounds take about half a minute.
MAX_ROUNDS_IN_A_WORKBOOK = 200_000


def download_period(
    *, period: Period, table: str, file_format: str, decimal_comma: bool, actor: Player
) -> StreamingHttpResponse:
    is_workbook_of_rounds = (table, file_format) == ("rounds", "xlsx")
    if is_workbook_of_rounds and listed.count_rounds(period) > MAX_ROUNDS_IN_A_WORKBOOK:
        detail = f"A workbook takes up to {MAX_ROUNDS_IN_A_WORKBOOK:,} rounds. Choose CSV."
        raise Refusal(Code.INVALID_REQUEST, detail)
    filename = f"fairhouse-{table}-{period}.{file_format}".replace(" ", "-").replace("_", "-")
    facts = statement(period)
    record_event(
        actor=actor,
        action="report_downloaded",
        subject=filename,
        after={"period": str(period), "table": table, "format": file_format},
    )
    tables = (in_zone(TABLES[name](period), period.zone) for name in _table_names(table, period))
    if file_format == "csv":
        return csv_download(filename, _csv_rows(tables, facts), decimal_comma=decimal_comma)
    return download(filename, workbook.workbook_chunks(tables, facts), workbook.CONTENT_TYPE)


def _table_names(table: str, period: Period) -> list[str]:
    if table != WHOLE_REPORT:
        return [table]
    left_out = ("rounds",) if period.close else ("rounds", "restatements")
    return [name for name in TABLES if name not in left_out]


def _csv_rows(tables: Iterable[Sheet], facts: list[tuple[str, Cell]]) -> Iterator[Row]:
    yield from facts
    for table in tables:
        yield ()
        yield (table.title, table.note) if table.note else (table.title,)
        yield table.headings
        empty = True
        for row in table.rows:
            empty = False
            # Six places, and never an exponent.
            yield [round(Decimal(cell), 6) if type(cell) is float else cell for cell in row]
        if empty:
            yield (table.if_empty,)
