"""Each step from two seeds and a nonce to the pocket and the ten faces."""

from dataclasses import dataclass

from django.http import QueryDict

from games.core.messages import Message
from games.core.refusals import Code, Refusal
from games.core.seeds import clean_client_seed, clean_hex_64, clean_nonce
from games.core.stream import HashStream, commitment, to_unit
from games.rules import koban, roulette


@dataclass(frozen=True, slots=True)
class Draw:
    message: str
    digest: str
    u: str
    face: str
    unplayed: bool


@dataclass(frozen=True, slots=True)
class Working:
    commitment: str
    # None when no commitment was given to compare with.
    matches: bool | None
    pocket: int
    draws: list[Draw]


def work_out(typed: QueryDict) -> Working:
    server_seed = clean_hex_64(typed.get("server_seed", ""), name=Message("server seed"))
    stream = HashStream(server_seed, clean_client_seed(typed.get("client_seed", "")))
    nonce = clean_nonce(typed.get("nonce", ""))
    shown = typed.get("commitment", "").strip()
    actual = commitment(server_seed)
    flips = _flips_made(typed.get("flips", "").strip())
    draws = []
    for cursor in range(koban.MAX_FLIPS):
        digest = stream.digest(nonce, cursor)
        u = to_unit(digest)
        message = stream.message(nonce, cursor)
        draws.append(Draw(message, digest.hex(), repr(u), koban.face_of(u), cursor >= flips))
    matches = clean_hex_64(shown, name=Message("commitment")) == actual if shown else None
    return Working(actual, matches, roulette.spin(stream, nonce), draws)


def _flips_made(typed: str) -> int:
    if typed and typed not in map(str, range(1, koban.MAX_FLIPS + 1)):
        detail = Message("A ride has 1 to %(most)s flips.", most=koban.MAX_FLIPS)
        raise Refusal(Code.INVALID_REQUEST, detail)
    return int(typed or koban.MAX_FLIPS)
