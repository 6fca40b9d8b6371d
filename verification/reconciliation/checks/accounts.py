"""The checks on a range of players: their ledgers, their stakes in play and their nonces."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any

from games.core.cents import display_cents
from games.core.seeds import MAX_NONCE
from games.storage.statements import fetch
from games.wallet.routes import FLOWS, ROLL_FORWARD
from verification.reconciliation.checks import sql
from verification.reconciliation.checks.explanations import about_round
from verification.reconciliation.checks.findings import (
    MOST_NAMED,
    Check,
    Finding,
    about_pair,
    about_player,
    more,
    stored_amount,
    stored_value,
)
from verification.reconciliation.checks.result import Result
from verification.reconciliation.checks.seals import about_transfer

Params = Mapping[str, Any]


# Of one player's transfers, in the order of `sql.LEDGER`.
_SUMS = ("ever", "opening", "closing", "in_play", "game_transfers", "impossible_transfers", *FLOWS)


def check_ledgers(params: Params) -> Result:
    result = Result()
    faults: dict[Check, list[tuple[int, str]]] = {check: [] for check in Check}
    open_stakes = {player: int(cents) for player, cents in fetch(sql.OPEN_STAKES, params)}
    for player, _, *values, balance, balance_after in fetch(sql.LEDGER, params):
        sums = {name: int(value or 0) for name, value in zip(_SUMS, values, strict=True)}
        result.totals.update(sums)
        for check, detail in _faults(sums, balance, balance_after, open_stakes.pop(player, 0)):
            faults[check].append((player, detail))
    for player, balance in fetch(sql.WALLETS_WITHOUT_LEDGER, params):
        faults[Check.BALANCE].append((player, _unbalanced(balance, 0)))
    faults[Check.IN_PLAY] += [(player, _unheld(0, cents)) for player, cents in open_stakes.items()]
    for check, found in faults.items():
        result.findings += [about_player(check, *fault) for fault in found[:MOST_NAMED]]
        result.findings += more(check, len(found))
    for (pk,) in fetch(sql.COPIED_TRANSFERS, {**params, "most": MOST_NAMED}):
        result.findings.append(about_transfer(pk, "is a copy of another, seal and all."))
    return result


def check_nonces(params: Params) -> Result:
    faults = (
        finding
        for pair in fetch(sql.PAIRS_WITH_WRONG_NONCES, params)
        for finding in _nonce_faults(params, *pair)
    )
    findings = list(islice(faults, MOST_NAMED))
    return Result(findings=findings + more(Check.NONCES, len(findings) + sum(1 for _ in faults)))


def orphan_transfers(bounds: Params) -> list[Finding]:
    findings = []
    for pk, player, kind, cents, claimed in fetch(
        sql.ORPHAN_TRANSFERS, {**bounds, "most": MOST_NAMED}
    ):
        names = "no round" if claimed is None else f"round number {stored_value(claimed)}"
        detail = (
            f"Transfer {pk} ({stored_value(kind)} of {stored_amount(cents)}) belongs to no round "
            f"of this day; it names {names}."
        )
        findings.append(about_player(Check.TRANSFERS, player, detail))
    return findings


def _faults(
    sums: dict[str, int], balance: object, balance_after: object, open_stakes: int
) -> Iterator[tuple[Check, str]]:
    if sums["impossible_transfers"]:
        yield Check.TRANSFERS, "One of its transfers has an impossible amount."
    if balance != sums["ever"]:
        yield Check.BALANCE, _unbalanced(balance, sums["ever"])
    elif balance_after != sums["ever"]:
        said, total = stored_amount(balance_after), display_cents(sums["ever"])
        yield Check.BALANCE, f"Its last transfer leaves {said}, but its ledger adds up to {total}."
    rolled = sums["opening"] + sum(sign * sums[flow] for flow, sign in FLOWS.items())
    if rolled != sums["closing"]:
        detail = (
            f"{ROLL_FORWARD} is {display_cents(rolled)}, but "
            f"the closing balance is {display_cents(sums['closing'])}."
        )
        yield Check.ROLL_FORWARD, detail
    if sums["in_play"] != open_stakes:
        yield Check.IN_PLAY, _unheld(sums["in_play"], open_stakes)


def _unbalanced(balance: object, ledger_cents: int) -> str:
    total = display_cents(ledger_cents)
    return f"The balance is {stored_amount(balance)}, but its ledger adds up to {total}."


def _unheld(held_cents: int, open_cents: int) -> str:
    held, staked = display_cents(held_cents), display_cents(open_cents)
    return f"The ledger holds {held} in play, but the stakes of its open rounds are {staked}."


def _nonce_faults(
    params: Params, pair_id: int, player_id: int, commitment: str, counter: object
) -> Iterator[Finding]:
    about_it = partial(about_pair, Check.NONCES, player_id, commitment)
    if type(counter) is not int or not 0 <= counter <= MAX_NONCE:
        yield about_it(f"has counted {stored_value(counter)} rounds, which is impossible.")
        return
    of_pair = {**params, "pair": pair_id, "most": MOST_NAMED}
    for first, last in fetch(sql.NONCE_GAPS, of_pair):
        which = f"nonce {first}" if first == last else f"nonces {first} to {last}"
        yield about_it(f"has no round with {which}.")
    for (pk,) in fetch(sql.ROUNDS_BEYOND_THE_COUNTER, of_pair):
        yield about_round(Check.NONCES, pk, f"Its pair has counted only {counter} rounds.")
    for (pk,) in fetch(sql.COPIED_ROUNDS, of_pair):
        yield about_round(Check.NONCES, pk, "Another round has the same nonce.")
