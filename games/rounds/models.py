import uuid

from django.conf import settings
from django.db import models
from django.db.models.functions import Coalesce

from games.seeds.models import SeedPair

MAX_REQUEST_KEY_LENGTH = 255

_OPEN = models.Q(settled_at__isnull=True)
# When the round last moved money, and so the moment of its `balance_after_cents`.
MOVED_AT = Coalesce("settled_at", "created_at")


class RoundQuerySet(models.QuerySet["Round"]):
    def open(self) -> "RoundQuerySet":
        return self.filter(_OPEN)

    def settled(self) -> "RoundQuerySet":
        return self.filter(settled_at__isnull=False)


class Round(models.Model):
    """What every game's round has. The game's own app holds the rest."""

    public_id = models.UUIDField("id", default=uuid.uuid4, unique=True, editable=False)
    player = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, related_name="rounds", db_index=False
    )
    pair = models.ForeignKey(SeedPair, models.PROTECT, related_name="rounds", db_index=False)
    nonce = models.PositiveBigIntegerField()
    game = models.CharField(max_length=20)
    rules_version = models.PositiveSmallIntegerField()
    stake_cents = models.BigIntegerField("stake")
    payout_cents = models.BigIntegerField("payout", null=True, blank=True)
    balance_after_cents = models.BigIntegerField("balance after")
    created_at = models.DateTimeField()
    settled_at = models.DateTimeField(null=True, blank=True)
    seal = models.BigIntegerField(null=True, editable=False)

    objects = RoundQuerySet.as_manager()

    class Meta:
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(fields=["pair", "nonce"], name="one_round_per_nonce"),
            models.UniqueConstraint(
                fields=["player", "game"],
                condition=_OPEN,
                name="one_open_round_per_game",
            ),
            models.CheckConstraint(condition=models.Q(stake_cents__gt=0), name="stakes_something"),
            models.CheckConstraint(
                condition=models.Q(settled_at__isnull=True, payout_cents__isnull=True)
                | models.Q(
                    settled_at__isnull=False, payout_cents__isnull=False, payout_cents__gte=0
                ),
                name="paid_when_settled",
            ),
        ]
        indexes = [
            models.Index(fields=["player", "created_at", "id"], name="round_history"),
            models.Index("player", MOVED_AT, "id", name="round_by_last_movement"),
            models.Index(fields=["settled_at", "id"], name="round_settlement"),
            # `settled_at` is always null in these, but without it SQLite prefers a full index and
            # reads a player's whole history to find their open ride.
            models.Index(fields=["player", "settled_at"], condition=_OPEN, name="open_by_player"),
            models.Index(fields=["pair", "settled_at"], condition=_OPEN, name="open_by_pair"),
        ]

    def __str__(self) -> str:
        return f"round {self.public_id}"

    @property
    def is_open(self) -> bool:
        return self.settled_at is None


class AnsweredRequest(models.Model):
    """The reply that an idempotency key first got."""

    player = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False
    )
    key = models.CharField(max_length=MAX_REQUEST_KEY_LENGTH)
    fingerprint = models.CharField(max_length=64)
    # Text, because PostgreSQL's JSON type would reorder the fields of the reply.
    reply = models.TextField()
    created_at = models.DateTimeField(db_index=True)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["player", "key"], name="one_reply_per_key")]

    def __str__(self) -> str:
        return f"answered request {self.pk}"
