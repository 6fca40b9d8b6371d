from datetime import datetime
from typing import Any, Self

from django.conf import settings
from django.db import models

from games.players.locking import held_lock


class Account(models.TextChoices):
    """Where money can be. Only a wallet has a row: the others are sums, so no bet waits on them."""

    WALLET = "wallet"
    IN_PLAY = "in_play"
    HOUSE = "house"
    GRANTS = "grants"
    ADJUSTMENTS = "adjustments"
    PARTNER = "partner"


class Kind(models.TextChoices):
    GRANT = "grant"
    REFILL = "refill"
    ADJUSTMENT = "adjustment"
    STAKE = "stake"
    RELEASE = "release", "Stake released from play"
    PAYOUT = "payout"
    DEPOSIT = "deposit"
    WITHDRAWAL = "withdrawal"


class Wallet(models.Model):
    player = models.OneToOneField(settings.AUTH_USER_MODEL, models.PROTECT, primary_key=True)
    balance_cents = models.BigIntegerField("balance", default=0)
    acted_at = models.DateTimeField(
        null=True, editable=False, help_text="No later action of the player is dated before this."
    )
    transfers_made = models.BigIntegerField(default=0, db_default=0, editable=False)
    found_altered_at = models.DateTimeField(null=True, editable=False)
    keys_known = models.IntegerField(default=0, db_default=0, editable=False)
    seal = models.BigIntegerField(null=True, editable=False)

    # The turn of the player's lock in which this copy was read, if any.
    lock_turn: object = None

    class Meta:
        default_permissions = ("view",)
        constraints = [
            models.CheckConstraint(condition=models.Q(balance_cents__gte=0), name="never_overdrawn")
        ]

    def __str__(self) -> str:
        return f"wallet of player {self.player_id}"

    @classmethod
    def from_db(cls, *args: Any, **kwargs: Any) -> Self:
        wallet = super().from_db(*args, **kwargs)
        if lock := held_lock(wallet.player_id):
            wallet.lock_turn = lock.turn
        return wallet

    def timestamp(self, clock_time: datetime) -> datetime:
        """The time of the player's next action, which does not follow a clock that steps back."""
        return max(clock_time, self.acted_at or clock_time)


class Transfer(models.Model):
    """One append-only movement. It balances by its shape: a source, a target, a positive amount."""

    player = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, related_name="transfers", db_index=False
    )
    kind = models.CharField(max_length=10, choices=Kind)
    source = models.CharField(max_length=11, choices=Account)
    target = models.CharField(max_length=11, choices=Account)
    amount_cents = models.BigIntegerField("amount")
    balance_after_cents = models.BigIntegerField("balance after")
    # No foreign key: the wallet sits below the rounds. Reconciliation ties the two together.
    round_id = models.BigIntegerField(null=True, blank=True)
    # Nor here. A deposit's or a withdrawal's reference is its `reason`.
    partner_id = models.BigIntegerField(null=True, blank=True)
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(db_index=True)
    sequence = models.BigIntegerField(null=True, editable=False, help_text="Its player's nth.")
    seal = models.BigIntegerField(null=True, editable=False)

    class Meta:
        default_permissions = ("view",)
        constraints = [
            models.CheckConstraint(condition=models.Q(amount_cents__gt=0), name="moves_something"),
            models.CheckConstraint(
                condition=~models.Q(source=models.F("target")), name="moves_somewhere"
            ),
            models.UniqueConstraint(fields=["round_id", "kind"], name="one_of_a_kind_per_round"),
            models.UniqueConstraint(
                fields=["partner_id", "reason"],
                condition=models.Q(partner_id__isnull=False),
                name="each_reference_once",
            ),
        ]
        indexes = [
            models.Index(fields=["player", "created_at", "id"], name="transfer_statement"),
            models.Index(
                fields=["player", "created_at"],
                condition=models.Q(round_id__isnull=True),
                name="transfer_outside_play",
            ),
        ]

    def __str__(self) -> str:
        return f"transfer {self.pk} ({self.kind})"

    @property
    def wallet_change_cents(self) -> int:
        into, out_of = self.target == Account.WALLET, self.source == Account.WALLET
        return self.amount_cents * (into - out_of)
