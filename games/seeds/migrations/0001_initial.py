import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="SeedPair",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("next", "Next"),
                            ("active", "Active"),
                            ("retired", "Retired"),
                            ("revealed", "Revealed"),
                        ],
                        default="next",
                        max_length=8,
                    ),
                ),
                (
                    "server_seed_hash",
                    models.CharField(max_length=64, unique=True, verbose_name="commitment"),
                ),
                (
                    "sealed_seed",
                    models.TextField(
                        editable=False,
                        help_text="Encrypted; emptied by the reveal. Never shown to anyone.",
                    ),
                ),
                (
                    "server_seed",
                    models.CharField(blank=True, help_text="Empty until revealed.", max_length=64),
                ),
                ("client_seed", models.CharField(blank=True, max_length=64)),
                (
                    "client_seed_source",
                    models.CharField(
                        blank=True, choices=[("player", "Player"), ("house", "House")], max_length=6
                    ),
                ),
                ("rounds_played", models.PositiveBigIntegerField(default=0)),
                ("created_at", models.DateTimeField(verbose_name="committed at")),
                ("activated_at", models.DateTimeField(blank=True, null=True)),
                ("retired_at", models.DateTimeField(blank=True, null=True)),
                (
                    "retired_because",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("player", "the player rotated"),
                            ("operator", "an operator rotated"),
                            ("schedule", "scheduled rotation"),
                            ("leak", "suspected leak"),
                            ("restore", "restored from a backup"),
                        ],
                        max_length=8,
                    ),
                ),
                ("revealed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="seed_pairs",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "permissions": [("rotate_seedpair", "Can rotate seed pairs")],
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(
                        condition=models.Q(("state", "retired")),
                        fields=["id"],
                        name="awaiting_reveal",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("state", "active")),
                        fields=("player",),
                        name="one_active_pair",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("state", "next")),
                        fields=("player",),
                        name="one_next_seed",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("state", "revealed"), ("server_seed", ""), _connector="OR"
                        ),
                        name="secret_until_revealed",
                    ),
                ],
            },
        ),
    ]
