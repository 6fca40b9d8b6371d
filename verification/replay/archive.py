"""Checks a seed pair's archive, trusting nothing in it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from games.core import fields
from games.core.jsontext import parse_json
from games.core.refusals import Code, Refusal, quoted
from games.core.seeds import MAX_NONCE, clean_client_seed, clean_hex_64
from games.core.stream import HashStream, commitment
from games.rules.versions import replay_round

MAX_ARCHIVE_BYTES = 512 * 2**20
_LONGEST_GAP_LISTED = 20


@dataclass(frozen=True, slots=True)
class Problem:
    nonce: int | None
    detail: str


@dataclass(frozen=True, slots=True)
class Verdict:
    server_seed_hash: str
    rounds: int
    problems: list[Problem]

    @property
    def verified(self) -> bool:
        return not self.problems


def read_archive(data: bytes) -> Any:
    """Parses a file's bytes, whether saved with a byte-order mark, CRLF or as UTF-16."""
    if len(data) > MAX_ARCHIVE_BYTES:
        raise Refusal(Code.TOO_LARGE, f"An archive has at most {MAX_ARCHIVE_BYTES >> 20} MB.")
    if not data.strip():
        raise _unusable("The archive is empty.")
    return parse_json(data, name="archive")


def verify_archive(archive: Any) -> Verdict:
    """Raises Refusal if this is not an archive, or its seed is not yet revealed."""
    if not isinstance(archive, dict) or "format" not in archive:
        raise _unusable("This is not a Fairhouse archive: it has no format field.")
    if archive["format"] != fields.ARCHIVE_FORMAT:
        raise _unusable(
            f"The format is {quoted(archive['format'])}; this verifier reads "
            f"{fields.ARCHIVE_FORMAT}."
        )
    if archive.get("server_seed") is None:
        raise _unusable(
            "The server seed is not yet revealed. Rotate your seeds, then download this again."
        )
    server_seed = clean_hex_64(fields.read_text(archive, "server_seed"), name="server seed")
    promised = clean_hex_64(fields.read_text(archive, "server_seed_hash"), name="commitment")
    stream = HashStream(server_seed, clean_client_seed(fields.read_text(archive, "client_seed")))
    rounds_played = fields.read_integer(archive, "rounds_played")
    if not 0 <= rounds_played <= MAX_NONCE:
        raise _unusable(f"The rounds_played must be from 0 to {MAX_NONCE}.")
    rounds = archive.get("rounds")
    if not isinstance(rounds, list):
        raise _unusable("The archive has no list of rounds.")

    problems = []
    if (actual := commitment(server_seed)) != promised:
        detail = f"The server seed hashes to {actual}, not to the commitment {promised}."
        problems.append(Problem(None, detail))
    nonces: Counter[int] = Counter()
    for place, record in enumerate(rounds, start=1):
        nonce = record.get("nonce") if isinstance(record, dict) else None
        if type(nonce) is not int:
            problems.append(Problem(None, f"Entry {place} of the rounds has no usable nonce."))
            continue
        nonces[nonce] += 1
        problems.extend(Problem(nonce, detail) for detail in replay_round(stream, record))
    problems.extend(_nonce_problems(nonces, rounds_played))
    problems.sort(key=lambda problem: problem.nonce or 0)
    return Verdict(promised, len(rounds), problems)


def _nonce_problems(nonces: Counter[int], rounds_played: int) -> Iterator[Problem]:
    for nonce, count in nonces.items():
        if not 1 <= nonce <= rounds_played:
            yield Problem(nonce, f"The nonce is outside 1 to {rounds_played}, the rounds played.")
        elif count > 1:
            yield Problem(nonce, f"The round is repeated: it appears {count} times.")
    # Walks the gaps, not the range: rounds_played may be a lie of 2^53.
    expected = 1
    for nonce in [*sorted(n for n in nonces if 1 <= n <= rounds_played), rounds_played + 1]:
        if nonce - expected > _LONGEST_GAP_LISTED:
            yield Problem(expected, f"The rounds {expected} to {nonce - 1} are missing.")
        else:
            yield from (Problem(gap, "The round is missing.") for gap in range(expected, nonce))
        expected = nonce + 1


def _unusable(detail: str) -> Refusal:
    return Refusal(Code.INVALID_REQUEST, detail)
