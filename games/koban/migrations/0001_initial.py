import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("rounds", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Ride",
            fields=[
                (
                    "round",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="rounds.round",
                    ),
                ),
                (
                    "ending",
                    models.CharField(
                        blank=True,
                        choices=[("lost", "lost"), ("cashed_out", "cashed out"), ("top", "top")],
                        help_text="Empty while the ride is open.",
                        max_length=10,
                    ),
                ),
            ],
            options={
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Flip",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveSmallIntegerField()),
                (
                    "call",
                    models.CharField(choices=[("omote", "omote"), ("ura", "ura")], max_length=5),
                ),
                (
                    "face",
                    models.CharField(choices=[("omote", "omote"), ("ura", "ura")], max_length=5),
                ),
                ("made_at", models.DateTimeField(db_index=True)),
                (
                    "ride",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="flips",
                        to="koban.ride",
                    ),
                ),
            ],
            options={
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(fields=("ride", "number"), name="each_flip_once"),
                    models.CheckConstraint(
                        condition=models.Q(("number__range", (1, 10))), name="no_eleventh_flip"
                    ),
                ],
            },
        ),
    ]
