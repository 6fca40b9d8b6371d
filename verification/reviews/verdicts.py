"""Replaying one round for staff, without telling them anything that its player cannot know."""

from dataclasses import dataclass

from django.core.exceptions import ObjectDoesNotExist

from games.core.refusals import Code, Refusal
from games.rounds.models import Round
from games.rounds.receipts import unsealed
from games.seeds import vault
from verification.reconciliation.checks.replays.readable import CORRUPTION, problems_of

# What reading a round raises when one of its rows is missing, or holds what it never should.
SIGNS_OF_DAMAGE = (*CORRUPTION, ObjectDoesNotExist, ZeroDivisionError)


@dataclass(frozen=True, slots=True)
class Verdict:
    matches: bool
    # Empty until the pair is revealed: a problem names the pocket or face that the seed gives.
    problems: tuple[str, ...] = ()


def replay_verdict(played: Round) -> Verdict:
    if played.is_open:
        raise Refusal(Code.RIDE_OPEN, "A round is replayed only once it has settled.")
    try:
        if vault.matches_commitment(played.pair):
            problems = problems_of(played)
        else:
            problems = ["The server seed does not match its commitment."]
        # Whether a forged round matches would tell its forger what a live seed gives.
        if not problems and unsealed([played]):
            problems = ["It fails its seal: it was added or changed outside the house."]
    except SIGNS_OF_DAMAGE:
        return Verdict(matches=False)
    revealed = bool(played.pair.server_seed)
    return Verdict(matches=not problems, problems=tuple(problems) if revealed else ())
