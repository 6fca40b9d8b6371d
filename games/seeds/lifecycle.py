"""A pair's steps: next, active, retired, revealed. Callers hold the player's lock."""

import secrets
from datetime import datetime

from django.views.decorators.debug import sensitive_variables

from games.seeds import vault
from games.seeds.models import Cause, SeedPair, Source, State


def commit_next(*, player_id: int, at: datetime) -> SeedPair:
    server_seed_hash, sealed_seed = vault.new_sealed_seed()
    return SeedPair.objects.create(
        player_id=player_id,
        server_seed_hash=server_seed_hash,
        sealed_seed=sealed_seed,
        created_at=at,
    )


def activate(pair: SeedPair, *, client_seed: str | None, at: datetime) -> None:
    """Without a client seed from the player, the house makes one and says so."""
    pair.state, pair.activated_at = State.ACTIVE, at
    pair.client_seed = client_seed or secrets.token_hex(8)
    pair.client_seed_source = Source.PLAYER if client_seed else Source.HOUSE
    pair.save(update_fields=["state", "activated_at", "client_seed", "client_seed_source"])


def retire(pair: SeedPair, *, cause: Cause, at: datetime) -> None:
    pair.state, pair.retired_at, pair.retired_because = State.RETIRED, at, cause
    pair.save(update_fields=["state", "retired_at", "retired_because"])


@sensitive_variables()
def reveal(pair: SeedPair, *, at: datetime) -> None:
    """Only `rounds.rotation` calls this, because only it can know that no round is open."""
    pair.server_seed, pair.sealed_seed = vault.unseal(pair), ""
    pair.state, pair.revealed_at = State.REVEALED, at
    pair.save(update_fields=["server_seed", "sealed_seed", "state", "revealed_at"])
