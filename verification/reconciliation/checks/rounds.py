"""Every check on a batch of rounds, and their share of the day's figures."""

from collections.abc import Callable

import numpy as np

from games.notary.keyring import microseconds
from games.rounds.contract import GAMES
from games.rules.ruleset import Rules
from verification.reconciliation.checks import explanations, seals
from verification.reconciliation.checks.batches import batches, read_rounds, read_seeds, replay
from verification.reconciliation.checks.columns import UNREADABLE, Scope
from verification.reconciliation.checks.findings import MOST_NAMED, Check, Finding, more
from verification.reconciliation.checks.replays.batch import Batch, Replayed
from verification.reconciliation.checks.result import Result
from verification.reconciliation.checks.rtp import Line, measure, measure_by_player
from verification.reconciliation.checks.transfers import check_transfers, read_transfers
from verification.reconciliation.checks.wagers import Ints


def check_rounds(scope: Scope) -> Result:
    rounds = read_rounds(scope)
    seeds = read_seeds(rounds)
    result = Result()
    mismatched = np.zeros(len(rounds), dtype=bool)
    keys, unsealed = seals.usable_keys(), []
    for places, batch in batches(scope, rounds, seeds):
        replayed = replay(batch)
        mismatched[places] = replayed.wrong
        if keys:
            unsealed += seals.unsealed_rounds(rounds[places], batch.rules, replayed.contents, keys)
        players = rounds.players[places][replayed.places]
        line, luck = measure_by_player(game_line(batch), replayed.wagers, players)
        result.lines += [line, *_kind_lines(batch.rules, replayed)]
        result.luck[batch.rules.game, batch.rules.version] = luck
        result.totals["open_pots"] += replayed.open_pots_cents
    transfers = read_transfers(scope, rounds)
    unbalanced, result.totals["transfers_of_rounds"] = check_transfers(transfers, rounds)
    result.totals["rounds_replayed"] = int(rounds.settled.sum())

    def name(check: Check, ids: Ints, explain: Callable[[int], Finding]) -> None:
        result.findings += [*map(explain, ids[:MOST_NAMED].tolist()), *more(check, len(ids))]

    broken = rounds[~seeds.committed]
    pair_ids, firsts = np.unique(broken.pairs, return_index=True)
    pair_of = dict(zip(broken.ids[firsts].tolist(), pair_ids.tolist(), strict=True))
    name(
        Check.COMMITMENT,
        broken.ids[firsts],
        lambda pk: explanations.broken_commitment(pk, pair_of[pk]),
    )
    # Whether a forged round matches would tell its forger what a live seed gives.
    mismatched |= np.isin(rounds.ids, unsealed) & seeds.secret
    foreign = seeds.committed & (seeds.players != rounds.players)
    name(Check.REPLAY, rounds.ids[~rounds.readable], explanations.unreadable_round)
    name(Check.REPLAY, rounds.ids[foreign], explanations.foreign_pair)
    name(Check.REPLAY, rounds.ids[mismatched & seeds.committed], explanations.wrong_replay)
    name(Check.TRANSFERS, rounds.ids[unbalanced], explanations.wrong_transfers)
    name(Check.SEAL, np.array(sorted(unsealed)), explanations.unsealed_round)
    if keys:
        # What putting a pair's old row back for a while would allow, with every seal intact.
        late = rounds.settled_at > np.maximum(
            seeds.revealed_at, microseconds(keys.sealed_since) - 1
        )
        late &= rounds.settled & (seeds.revealed_at != UNREADABLE)
        name(Check.SEAL, rounds.ids[late], explanations.played_in_the_clear)
        result.findings += seals.unsealed_transfers(transfers, keys)
    return result


def game_line(batch: Batch) -> Line:
    """With the figures of the rounds that settled, and no bets measured yet."""
    return Line(
        game=batch.rules.game,
        rules_version=batch.rules.version,
        title=GAMES[batch.rules.game].title,
        rounds=int(batch.settled.sum()),
        stakes_cents=int(batch.stakes[batch.settled].sum()),
        payouts_cents=int(batch.payouts.sum()),
    )


def _kind_lines(rules: Rules, replayed: Replayed) -> list[Line]:
    lines = []
    for kind, wagers in replayed.by_kind.items():
        line = Line(
            game=rules.game,
            rules_version=rules.version,
            kind=kind,
            title=rules.bet_kinds[kind],
            rounds=len(wagers),
            stakes_cents=int(wagers.turnover.sum()),
            payouts_cents=int(wagers.wins.sum()),
        )
        lines.append(measure(line, wagers))
    return lines
