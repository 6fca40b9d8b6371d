"""Every check on a batch of rounds, and their share of the day's figures."""

from collections.abc import Callable

import numpy as np

from games.rounds.contract import GAMES
from games.rules.ruleset import Rules
from games.storage.clock import microseconds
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
        result.absorb(measure_batch(batch, replayed, rounds.players[places]))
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


def measure_batch(batch: Batch, replayed: Replayed, players: Ints) -> Result:
    """A line for the game, or for each variant that was played, and its players' luck at it."""
    rules, result = batch.rules, Result()
    game = GAMES[rules.game]
    titles = game.variant_titles()
    variants, variant_of = np.unique(replayed.variants or [""], return_inverse=True)
    for number, variant in enumerate(variants.tolist()):
        own = np.broadcast_to(variant_of == number, len(batch))
        line = Line(
            game=rules.game,
            rules_version=rules.version,
            variant=variant,
            title=str(titles.get(variant, game.title)),
            rounds=int(batch.settled[own].sum()),
            stakes_cents=int(batch.stakes[own & batch.settled].sum()),
            payouts_cents=int(batch.payouts[own].sum()),
        )
        bets = own[replayed.places]
        line, luck = measure_by_player(line, replayed.wagers[bets], players[replayed.places[bets]])
        result.absorb(Result(lines=[line], luck={(rules.game, rules.version): luck}))
    result.lines += _kind_lines(rules, replayed)
    return result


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
