"""Puts into words what is wrong with a round that the checks over columns have flagged."""

from games.rounds.models import Round
from games.seeds.models import SeedPair
from games.storage.statements import fetch
from verification.reconciliation.checks import sql
from verification.reconciliation.checks.findings import (
    Check,
    Finding,
    pair_name,
    player_name,
    round_id,
    stored_amount,
    stored_value,
)
from verification.reconciliation.checks.replays.readable import CORRUPTION, problems_of

_MISMATCH = "Mismatch: its record is not what its bets, its seeds and the rules give."


def about_round(check: Check, pk: int, detail: str) -> Finding:
    ((public_id, player_id, game, nonce, *_),) = fetch(sql.ROUND_NAME, {"round": pk})
    name, player = round_id(public_id), player_name(player_id)
    which = f"{stored_value(game)}, nonce {stored_value(nonce)}, account {player}"
    detail = f"Round {name} ({which}): {detail}"
    return {"check": check, "detail": detail, "player": player, "round": name}


def unreadable_round(pk: int) -> Finding:
    detail = f"Its id, game, rules version, nonce, a time or an amount is corrupt; {_amounts(pk)}."
    return about_round(Check.REPLAY, pk, detail)


def unsealed_round(pk: int) -> Finding:
    return about_round(
        Check.SEAL, pk, "It fails its seal: it was added or changed outside the house."
    )


def played_in_the_clear(pk: int) -> Finding:
    return about_round(Check.SEAL, pk, "It was played after its seed was revealed.")


def foreign_pair(pk: int) -> Finding:
    return about_round(Check.REPLAY, pk, "Its seed pair is not one of this player's.")


def wrong_replay(pk: int) -> Finding:
    try:
        played = Round.objects.select_related("pair").get(pk=pk)
        # The replay's own words give pockets and faces, which only a reveal makes public.
        revealed = bool(played.pair.server_seed) and not played.is_open
        problems = problems_of(played) if revealed else []
    except CORRUPTION:
        problems = ["Its record is corrupt."]
    return about_round(Check.REPLAY, pk, " ".join(problems[:5]) or _MISMATCH)


def wrong_transfers(pk: int) -> Finding:
    listed = "; ".join(
        f"{stored_value(kind)} {stored_amount(cents)} from {stored_value(source)} "
        f"to {stored_value(target)}"
        for kind, cents, source, target in fetch(sql.ROUND_TRANSFERS, {"round": pk})
    )
    detail = (
        "Its transfers do not match it in amount, account, day or balance after: "
        f"{_amounts(pk)}, and the ledger has {listed or 'nothing'}."
    )
    return about_round(Check.TRANSFERS, pk, detail)


def broken_commitment(pk: int, pair_id: int) -> Finding:
    stored = SeedPair.objects.filter(pk=pair_id).values_list("server_seed_hash", flat=True).first()
    pair = pair_name(stored)
    detail = (
        f"The server seed of its pair {pair} does not match that commitment, or cannot be "
        "decrypted. No round on the pair can be replayed."
    )
    return {**about_round(Check.COMMITMENT, pk, detail), "pair": pair}


def _amounts(pk: int) -> str:
    ((*_, stake, payout),) = fetch(sql.ROUND_NAME, {"round": pk})
    ending = "it is open" if payout is None else f"the payout {stored_amount(payout)}"
    return f"the stake is {stored_amount(stake)} and {ending}"
