from django.db import models


class Roll(models.Model):
    round_id = models.BigIntegerField()
    die = models.PositiveSmallIntegerField()
    made_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self):
        return f"a {self.die}"
