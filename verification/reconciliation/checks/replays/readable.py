"""Replaying one stored round."""

from games.rounds.contract import GAMES
from games.rounds.models import Round
from games.rounds.records import round_records
from games.rules.versions import replay_round
from games.seeds.vault import stream_of


def problems_of(played: Round) -> list[str]:
    """They name the pockets and faces that the seed gives: show them only after its reveal."""
    problems = replay_round(stream_of(played.pair), *round_records([played]))
    return problems or GAMES[played.game].signs_of_editing(played)
