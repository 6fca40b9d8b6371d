from django.db import models


class WrappedKeys(models.Model):
    """The house's own keys, in one row that only the seed key can open or change."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    wrapped = models.TextField(editable=False)

    class Meta:
        default_permissions = ()
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_keyring")]

    def __str__(self) -> str:
        return "the house's keys"
