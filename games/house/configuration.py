"""Changing the house's settings and a table's, with a record of what they were."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from games.core.cents import format_cents
from games.core.refusals import Code, Refusal
from games.house.events import record_event
from games.house.models import House, Table
from games.house.reasons import clean_reason
from games.players.models import Player


@transaction.atomic
def change_house(*, actor: Player, reason: str, **values: int | bool) -> None:
    house, _ = House.objects.select_for_update().get_or_create(pk=1)
    _change(house, values, actor=actor, reason=reason)


@transaction.atomic
def change_table(*, game: str, actor: Player, reason: str, **values: int | bool) -> None:
    table, _ = Table.objects.select_for_update().get_or_create(game=game)
    _change(table, values, actor=actor, reason=reason)


def _change(row: House | Table, values: dict[str, Any], *, actor: Player, reason: str) -> None:
    changed = [name for name, value in values.items() if getattr(row, name) != value]
    if not changed:
        raise Refusal(Code.INVALID_REQUEST, "Nothing changed: those are the settings already.")
    before = _logged(row, changed)
    for name in changed:
        setattr(row, name, values[name])
    try:
        row.full_clean()
    except ValidationError as error:
        raise Refusal(Code.INVALID_REQUEST, " ".join(error.messages)) from None
    row.save(update_fields=changed)
    record_event(
        actor=actor,
        action="settings_changed",
        subject=str(row),
        reason=clean_reason(reason),
        before=before,
        after=_logged(row, changed),
    )


def _logged(row: House | Table, names: list[str]) -> dict[str, Any]:
    values = {name: getattr(row, name) for name in names}
    return {
        name.removesuffix("_cents"): format_cents(value) if name.endswith("_cents") else value
        for name, value in values.items()
    }
