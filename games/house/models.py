from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.serializers.json import DjangoJSONEncoder
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from games.storage import clock

# Ten million: even a top Koban ride on such a stake stays far inside what amounts can hold.
MAX_SETTING_CENTS = 10**9
_AT_LEAST_A_CENT = [MinValueValidator(1), MaxValueValidator(MAX_SETTING_CENTS)]


class House(models.Model):
    """The installation's settings, in one row. Until that is first saved, the defaults hold."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    is_open = models.BooleanField("open", default=True, help_text="Open rides can always finish.")
    grant_cents = models.PositiveBigIntegerField(
        "grant",
        default=1_000_00,
        validators=[MaxValueValidator(MAX_SETTING_CENTS)],
        help_text="Play money given at sign-up, and by a refill.",
    )
    min_seconds_between_rounds = models.PositiveSmallIntegerField(
        default=0, validators=[MaxValueValidator(3600)]
    )
    review_payout_cents = models.PositiveBigIntegerField(
        "review payouts from", default=1_000_00, validators=_AT_LEAST_A_CENT
    )
    review_multiple = models.PositiveIntegerField(
        "review multiples from",
        default=100,
        validators=[MinValueValidator(1), MaxValueValidator(10**6)],
    )

    class Meta:
        verbose_name = verbose_name_plural = "house settings"
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_house")]

    def __str__(self) -> str:
        return "House settings"

    @classmethod
    def current(cls) -> "House":
        return cls.objects.first() or cls()

    def large_payouts(self) -> models.Q:
        """The rounds whose payout calls for a review."""
        # Dividing, because multiplying a corrupt stake could overflow.
        by_multiple = models.Q(stake_cents__lte=models.F("payout_cents") / self.review_multiple)
        return models.Q(payout_cents__gte=self.review_payout_cents) | by_multiple


class Table(models.Model):
    """One game's switch and limits. Until its row is first saved, the defaults hold."""

    game = models.CharField(max_length=20, primary_key=True)
    is_open = models.BooleanField("open", default=True)
    min_stake_cents = models.PositiveBigIntegerField(
        "least stake per key or ride", default=10, validators=_AT_LEAST_A_CENT
    )
    max_stake_cents = models.PositiveBigIntegerField(
        "most stake per key or ride", default=1_000_00, validators=_AT_LEAST_A_CENT
    )
    max_round_cents = models.PositiveBigIntegerField(
        "most stake per round", default=5_000_00, validators=_AT_LEAST_A_CENT
    )

    def __str__(self) -> str:
        return f"{self.game} table"

    @classmethod
    def of(cls, game: str) -> "Table":
        return cls.objects.filter(game=game).first() or cls(game=game)

    def clean(self) -> None:
        limits = [self.min_stake_cents, self.max_stake_cents, self.max_round_cents]
        if None not in limits and limits != sorted(limits):
            raise ValidationError("The limits must rise: least stake, most stake, most per round.")


class Event(models.Model):
    """The append-only log of what staff and the house did."""

    created_at = models.DateTimeField("when", default=clock.now, db_index=True)
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name="who",
        help_text="Empty when the house acted by itself.",
    )
    player = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Whose account, seeds or round it concerns.",
    )
    action = models.CharField(max_length=50, db_index=True)
    subject = models.CharField(max_length=200, db_index=True)
    reason = models.TextField("why", blank=True)
    before = models.JSONField(null=True, blank=True, encoder=DjangoJSONEncoder)
    after = models.JSONField(null=True, blank=True, encoder=DjangoJSONEncoder)

    class Meta:
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.action}: {self.subject}"


class Heartbeat(models.Model):
    """When a worker last ran a task that beat sent to its queue."""

    queue = models.CharField(max_length=20, primary_key=True)
    seen_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.queue} worker"
