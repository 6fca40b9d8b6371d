import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import games.storage.clock
from games.storage.guards import AppendOnly


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                ("queue", models.CharField(max_length=20, primary_key=True, serialize=False)),
                ("seen_at", models.DateTimeField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Table",
            fields=[
                ("game", models.CharField(max_length=20, primary_key=True, serialize=False)),
                ("is_open", models.BooleanField(default=True, verbose_name="open")),
                (
                    "min_stake_cents",
                    models.PositiveBigIntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="least stake per key or ride",
                    ),
                ),
                (
                    "max_stake_cents",
                    models.PositiveBigIntegerField(
                        default=100000,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="most stake per key or ride",
                    ),
                ),
                (
                    "max_round_cents",
                    models.PositiveBigIntegerField(
                        default=500000,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="most stake per round",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(
                        db_index=True, default=games.storage.clock.now, verbose_name="when"
                    ),
                ),
                ("action", models.CharField(db_index=True, max_length=50)),
                ("subject", models.CharField(db_index=True, max_length=200)),
                ("reason", models.TextField(blank=True, verbose_name="why")),
                (
                    "before",
                    models.JSONField(
                        blank=True,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        null=True,
                    ),
                ),
                (
                    "after",
                    models.JSONField(
                        blank=True,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        null=True,
                    ),
                ),
                (
                    "actor",
                    models.ForeignKey(
                        blank=True,
                        help_text="Empty when the house acted by itself.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="who",
                    ),
                ),
            ],
            options={
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="House",
            fields=[
                (
                    "id",
                    models.PositiveSmallIntegerField(
                        default=1, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "is_open",
                    models.BooleanField(
                        default=True, help_text="Open rides can always finish.", verbose_name="open"
                    ),
                ),
                (
                    "grant_cents",
                    models.PositiveBigIntegerField(
                        default=100000,
                        help_text="Play money given at sign-up, and by a refill.",
                        validators=[django.core.validators.MaxValueValidator(1000000000)],
                        verbose_name="grant",
                    ),
                ),
                (
                    "min_seconds_between_rounds",
                    models.PositiveSmallIntegerField(
                        default=0, validators=[django.core.validators.MaxValueValidator(3600)]
                    ),
                ),
                (
                    "review_payout_cents",
                    models.PositiveBigIntegerField(
                        default=100000,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="review payouts from",
                    ),
                ),
                (
                    "review_multiple",
                    models.PositiveIntegerField(
                        default=100,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                        verbose_name="review multiples from",
                    ),
                ),
            ],
            options={
                "verbose_name": "house settings",
                "verbose_name_plural": "house settings",
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_house")
                ],
            },
        ),
        AppendOnly("house_event"),
    ]
