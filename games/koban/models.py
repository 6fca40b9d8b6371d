from django.db import models

from games.rounds.models import Round
from games.rules import koban

_FACES = [(face, face) for face in koban.FACES]


class Ride(models.Model):
    round = models.OneToOneField(Round, models.PROTECT, primary_key=True)
    ending = models.CharField(
        max_length=10,
        choices=[(ending, ending.replace("_", " ")) for ending in koban.ENDINGS],
        blank=True,
        help_text="Empty while the ride is open.",
    )

    class Meta:
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"ride of round {self.round_id}"


class Flip(models.Model):
    """A flip that was made. Later faces are stored nowhere."""

    ride = models.ForeignKey(Ride, models.PROTECT, related_name="flips", db_index=False)
    number = models.PositiveSmallIntegerField()
    call = models.CharField(max_length=5, choices=_FACES)
    face = models.CharField(max_length=5, choices=_FACES)
    made_at = models.DateTimeField(db_index=True)

    class Meta:
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(fields=["ride", "number"], name="each_flip_once"),
            models.CheckConstraint(
                condition=models.Q(number__range=(1, koban.MAX_FLIPS)), name="no_eleventh_flip"
            ),
        ]

    def __str__(self) -> str:
        return f"flip {self.number}"
