import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import games.players.models
import games.storage.clock


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("players", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Staff",
            fields=[],
            options={
                "verbose_name": "staff member",
                "verbose_name_plural": "staff",
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("players.player",),
            managers=[
                ("objects", games.players.models.PlayerManager()),
            ],
        ),
        migrations.CreateModel(
            name="Rotation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "cause",
                    models.CharField(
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
                ("reason", models.TextField()),
                ("requested_at", models.DateTimeField(default=games.storage.clock.now)),
                (
                    "last_pair_id",
                    models.BigIntegerField(help_text="The newest pair when the order was given."),
                ),
                ("players", models.PositiveIntegerField()),
                ("players_done", models.PositiveIntegerField(default=0)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "requested_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "rotation of all pairs",
                "verbose_name_plural": "rotations of all pairs",
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Adjustment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "amount_cents",
                    models.BigIntegerField(
                        help_text="Negative to take money away.", verbose_name="amount"
                    ),
                ),
                ("reason", models.TextField()),
                ("requested_at", models.DateTimeField(default=games.storage.clock.now)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                        ],
                        default="waiting",
                        max_length=8,
                    ),
                ),
                ("decided_at", models.DateTimeField(blank=True, null=True)),
                ("note", models.TextField(blank=True)),
                (
                    "decided_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "requested_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "default_permissions": ("view", "add", "change"),
                "indexes": [models.Index(fields=["status", "id"], name="adjustment_queue")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("status", "approved"), _negated=True),
                            models.Q(
                                ("decided_by__isnull", False),
                                models.Q(("decided_by", models.F("requested_by")), _negated=True),
                            ),
                            _connector="OR",
                        ),
                        name="approved_by_a_second_person",
                    )
                ],
            },
        ),
    ]
