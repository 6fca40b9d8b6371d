"""Replaying stored rounds one by one, with the rules that the offline verifier uses."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

import numpy as np

from games.core.fields import Record
from games.core.refusals import Refusal
from games.core.stream import HashStream
from games.rounds.contract import GAMES
from games.rounds.models import Round
from games.rounds.records import definitions_of, round_records
from games.rules.ruleset import Definitions, Wager
from games.rules.versions import replay_round
from games.seeds.vault import stream_of
from games.storage.paging import slices
from verification.reconciliation.checks.replays.batch import Batch, Replayed
from verification.reconciliation.checks.wagers import as_columns

# What reading a row raises when a stored value is not of its column's type, or a row is gone.
CORRUPTION = (ValueError, TypeError, AttributeError, OverflowError, LookupError, Refusal)
_ROUNDS_AT_ONCE = 500
# A round's place, its variant, and its dated wagers if it replays without fault.
_Round = tuple[int, str, list[tuple[datetime, Wager]] | None]


def problems_of(played: Round) -> list[str]:
    """A settled round's problems name what its seed gives: show them only after the reveal."""
    return _problems(
        played, round_records([played])[0], stream_of(played.pair), definitions_of([played])
    )


def replay(batch: Batch) -> Replayed:
    is_wrong = np.ones(len(batch), dtype=bool)
    wagers, places, by_kind, open_pots_cents = [], [], defaultdict(list), 0
    variants = [""] * len(batch)
    for some in slices(range(len(batch)), _ROUNDS_AT_ONCE):
        for place, variant, made in _readable_rounds(batch, some):
            variants[place] = variant
            if made is None:
                continue
            is_wrong[place] = False
            so_far = [(at, wager) for at, wager in made if at < batch.scope.ends_at]
            for wager in (wager for at, wager in so_far if at >= batch.scope.starts_at):
                wagers.append(wager)
                places.append(place)
                for kind, share in wager.by_kind.items():
                    by_kind[kind].append(share)
            if not batch.settled[place]:
                open_pots_cents += so_far[-1][1].wins_cents if so_far else int(batch.stakes[place])
    return Replayed(
        wrong=is_wrong,
        wagers=as_columns(wagers),
        places=np.array(places, dtype=np.int64),
        by_kind={kind: as_columns(shares) for kind, shares in by_kind.items()},
        open_pots_cents=open_pots_cents,
        variants=variants if batch.rules.variant_field else (),
    )


def _readable_rounds(batch: Batch, places: range) -> list[_Round]:
    try:
        return list(_replay_places(batch, places))
    except CORRUPTION:
        # One corrupt row must not take its neighbours with it.
        alone = (range(place, place + 1) for place in places if len(places) > 1)
        return [each for one in alone for each in _readable_rounds(batch, one)]


def _replay_places(batch: Batch, places: range) -> Iterator[_Round]:
    place_of = {int(batch.ids[place]): place for place in places}
    rounds = list(Round.objects.select_related("pair").filter(pk__in=place_of).order_by("pk"))
    records, definitions = round_records(rounds), definitions_of(rounds)
    staying_open = GAMES[batch.rules.game].staying_open
    all_times = staying_open.read_wager_times(rounds) if staying_open else {}
    for played, record in zip(rounds, records, strict=True):
        place, field = place_of[played.pk], batch.rules.variant_field
        variant = str(record.get(field, "")) if field else ""
        if _problems(played, record, batch.streams[place], definitions):
            yield place, variant, None
            continue
        wagers = batch.rules.for_round(record, definitions).wagers(record)
        if staying_open:
            # An open round may have gone on since its record was read.
            times = all_times.get(played.pk, [])[: len(wagers)]
            moments = [played.created_at, *times, *filter(None, [played.settled_at])]
            is_in_order = moments == sorted(moments)
        else:
            times = [played.created_at] * len(wagers)
            is_in_order = played.settled_at == played.created_at
        yield place, variant, list(zip(times, wagers, strict=True)) if is_in_order else None


def _problems(
    played: Round, record: Record, stream: HashStream, definitions: Definitions
) -> list[str]:
    problems = replay_round(stream, record, is_open=played.is_open, definitions=definitions)
    return problems or GAMES[played.game].signs_of_editing(played)
