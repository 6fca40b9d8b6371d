from django.conf import settings
from django.db import models

from games.rounds.models import Round
from games.storage import clock


class ReviewStatus(models.TextChoices):
    WAITING = "waiting"
    APPROVED = "approved"
    FLAGGED = "flagged"
    CLOSED = "closed", "Flag closed"


class Review(models.Model):
    """A large payout, already credited, for a person to look at."""

    round = models.OneToOneField(Round, models.PROTECT)
    status = models.CharField(max_length=8, choices=ReviewStatus, default=ReviewStatus.WAITING)
    queued_at = models.DateTimeField(default=clock.now)
    queued_because = models.CharField(max_length=100)
    decided_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    decided_at = models.DateTimeField(null=True, blank=True)
    note = models.TextField(blank=True)
    closed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    closed_at = models.DateTimeField(null=True, blank=True)
    closing_note = models.TextField(blank=True)

    class Meta:
        verbose_name = "payout review"
        default_permissions = ("view", "change")
        indexes = [models.Index(fields=["status", "id"], name="review_queue")]

    def __str__(self) -> str:
        return f"review {self.pk}"


class Bookmark(models.Model):
    """How far the sweep has read the ledger, in one row."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    last_transfer_id = models.BigIntegerField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"read to transfer {self.last_transfer_id}"


class Gap(models.Model):
    """Transfer ids that were missing when the sweep passed: rolled back, or yet to commit."""

    first_id = models.BigIntegerField()
    last_id = models.BigIntegerField()
    seen_at = models.DateTimeField(default=clock.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"transfers {self.first_id} to {self.last_id}"
