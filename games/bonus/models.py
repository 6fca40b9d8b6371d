import json
import uuid
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from games.bonus.engine.passport import Passport
from games.storage import clock


class JobStatus(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


PENDING = (JobStatus.QUEUED, JobStatus.RUNNING)


class Pricing(models.Model):
    """One request to the lab: its form as filled in, the job while it runs, then its passport."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    # Without an owner, whoever has the address may see it.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(default=clock.now, db_index=True)
    saved_at = models.DateTimeField(null=True)
    name = models.CharField(max_length=200, blank=True)

    form = models.CharField(max_length=20)
    # JSON is kept as text, because PostgreSQL's own type would reorder its keys.
    entries_json = models.TextField()
    upload = models.BinaryField(null=True)

    status = models.CharField(
        max_length=10, choices=JobStatus, default=JobStatus.QUEUED, db_index=True
    )
    progress = models.FloatField(default=0)
    attempts = models.PositiveSmallIntegerField(default=0)
    heard_at = models.DateTimeField(default=clock.now)
    refusal_code = models.CharField(max_length=30, blank=True)
    refusal_detail = models.TextField(blank=True)

    passport_json = models.TextField(blank=True)
    charts_json = models.TextField(blank=True)
    ev = models.FloatField(null=True)
    possible_wins = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"pricing {self.id}"

    def get_absolute_url(self) -> str:
        return reverse("bonus:passport", args=[self.id])

    @property
    def entries(self) -> dict[str, str]:
        return json.loads(self.entries_json)

    @cached_property
    def passport(self) -> Passport:
        return json.loads(self.passport_json)

    @cached_property
    def charts(self) -> dict[str, Any]:
        return json.loads(self.charts_json)


class DistributionPart(models.Model):
    """A stretch of the whole distribution. Small writes never keep a bet waiting on SQLite."""

    pricing = models.ForeignKey(Pricing, models.CASCADE, related_name="parts")
    number = models.PositiveIntegerField()
    rows = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint("pricing", "number", name="one_part_per_number")]

    def __str__(self) -> str:
        return f"part {self.number} of pricing {self.pricing_id}"
