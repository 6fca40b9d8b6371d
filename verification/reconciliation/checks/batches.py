"""Rounds and their seed pairs, read as columns."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import lru_cache

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from games.core.stream import HashStream
from games.rounds.models import Round
from games.rules.versions import RULES
from games.seeds import vault
from games.seeds.models import SeedPair
from games.storage.paging import slices
from games.storage.statements import fetch
from verification.reconciliation.checks import columns, sql
from verification.reconciliation.checks.columns import (
    AFTER,
    BEFORE,
    DURING,
    UNREADABLE,
    Scope,
    integer,
    period,
)
from verification.reconciliation.checks.replays import koban, readable, roulette
from verification.reconciliation.checks.replays.batch import Batch, Replayed, is_amount
from verification.reconciliation.checks.wagers import Ints, Mask

_PAIRS_AT_ONCE = 5000
_SEED_FIELDS = ("server_seed_hash", "sealed_seed", "server_seed", "client_seed")
# Stands in for a seed that cannot be had, so that its rounds still count in the figures.
_NO_STREAM = HashStream("", "")
# Any other rules get the readable replay, against which each of these is tested.
FAST_REPLAYS: dict[tuple[str, int], Callable[[Batch], Replayed]] = {
    ("roulette", 1): roulette.replay,
    ("koban", 1): koban.replay,
}


@dataclass(frozen=True, slots=True)
class Rounds:
    """The rounds of a scope that were open at some moment of its period, in order of id."""

    ids: Ints
    players: Ints
    pairs: Ints
    nonces: Ints
    # A place in `RULES`; unreadable too if the id or a time is malformed.
    rules: Ints
    stakes: Ints
    payouts: Ints
    balances_after: Ints
    created: Ints
    settled: Mask
    public_ids: Ints
    created_at: Ints
    settled_at: Ints
    seals: Ints

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, chosen: Mask | Ints) -> "Rounds":
        return Rounds(*(getattr(self, column.name)[chosen] for column in fields(self)))

    @property
    def readable(self) -> Mask:
        amounts = is_amount(self.stakes, least=1) & is_amount(self.payouts, least=0)
        return amounts & (self.rules != UNREADABLE) & (self.nonces > 0)


@dataclass(frozen=True, slots=True)
class Seeds:
    """For each round: its pair's stream and player, and what holds of the pair's seed."""

    streams: NDArray[np.object_]
    players: Ints
    committed: Mask
    secret: Mask
    # In microseconds, or unreadable while it is secret.
    revealed_at: Ints


def read_rounds(scope: Scope) -> Rounds:
    well_formed = sql.WELL_FORMED_ON_SQLITE if connection.vendor == "sqlite" else "true"
    ids, players, pairs, nonces, rules, stakes, payouts, balances, created, settled, *rest = (
        columns.read(
            scope,
            Round._meta.db_table,
            "id",
            player=integer("player_id"),
            pair=integer("pair_id"),
            nonce=integer("nonce"),
            rules=columns.first_true(
                f"game = '{game}' AND rules_version = {version} AND {well_formed}"
                for game, version in RULES
            ),
            stake=integer("stake_cents"),
            payout=integer("payout_cents"),
            balance_after=integer("balance_after_cents"),
            created=period("created_at"),
            settled=period("settled_at"),
            public_id=columns.Uuid("public_id"),
            created_at=columns.Moment("created_at"),
            settled_at=columns.Moment("settled_at"),
            seal=integer("seal"),
        )
    )
    ended = settled == DURING
    rounds = Rounds(
        ids, players, pairs, nonces, rules, stakes, payouts * ended, balances, created, ended, *rest
    )
    alive = np.flatnonzero(ended | ((created != AFTER) & (settled != BEFORE)))
    return rounds[alive[np.argsort(ids[alive])]]


def read_seeds(rounds: Rounds) -> Seeds:
    ids, pair_of = np.unique(rounds.pairs, return_inverse=True)
    streams = np.full(len(ids), _NO_STREAM, dtype=object)
    players, revealed_at = np.full((2, len(ids)), UNREADABLE)
    committed, secret = np.zeros(len(ids), dtype=bool), np.ones(len(ids), dtype=bool)
    place_of = {pk: place for place, pk in enumerate(ids.tolist())}
    selected = ["id", integer("player_id"), columns.microseconds("revealed_at"), *_SEED_FIELDS]
    for some in slices(ids, _PAIRS_AT_ONCE):
        listed = ", ".join(map(str, some.tolist()))
        query = f"SELECT {', '.join(selected)} FROM seeds_seedpair WHERE id IN ({listed})"
        for pk, player, at, *seeds in fetch(query, {}):
            place = place_of[pk]
            players[place], revealed_at[place] = player, at
            secret[place] = not seeds[_SEED_FIELDS.index("server_seed")]
            with suppress(_NotCommitted):
                streams[place], committed[place] = open_seed(*seeds), True
    return Seeds(*(each[pair_of] for each in (streams, players, committed, secret, revealed_at)))


def batches(scope: Scope, rounds: Rounds, seeds: Seeds) -> Iterator[tuple[Ints, Batch]]:
    """The readable rounds of each game and version, after their places among `rounds`."""
    is_readable = rounds.readable
    for number, rules in enumerate(RULES.values()):
        places = np.flatnonzero(is_readable & (rounds.rules == number))
        if len(places):
            own = rounds[places]
            batch = Batch(
                rules=rules,
                scope=scope,
                ids=own.ids,
                streams=seeds.streams[places],
                nonces=own.nonces,
                stakes=own.stakes,
                payouts=own.payouts,
                created=own.created,
                settled=own.settled,
            )
            yield places, batch


def replay(batch: Batch) -> Replayed:
    return FAST_REPLAYS.get((batch.rules.game, batch.rules.version), readable.replay)(batch)


class _NotCommitted(Exception):
    """Raised, not returned, so that it is not cached: the right key may yet be put back."""


# Decrypting costs as much as thirty rounds, and every part meets the same pairs. The key is the
# stored values themselves, so an edited row is opened afresh.
@lru_cache(maxsize=20_000)
def open_seed(*stored: object) -> HashStream:
    pair = SeedPair(**dict(zip(_SEED_FIELDS, stored, strict=True)))
    if not all(isinstance(value, str) for value in stored) or not vault.matches_commitment(pair):
        raise _NotCommitted
    return vault.stream_of(pair)
