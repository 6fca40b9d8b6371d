import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("seeds", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="AnsweredRequest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=255)),
                ("fingerprint", models.CharField(max_length=64)),
                ("reply", models.TextField()),
                ("created_at", models.DateTimeField(db_index=True)),
                (
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(fields=("player", "key"), name="one_reply_per_key")
                ],
            },
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "public_id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, unique=True, verbose_name="id"
                    ),
                ),
                ("nonce", models.PositiveBigIntegerField()),
                ("game", models.CharField(max_length=20)),
                ("rules_version", models.PositiveSmallIntegerField()),
                ("stake_cents", models.BigIntegerField(verbose_name="stake")),
                (
                    "payout_cents",
                    models.BigIntegerField(blank=True, null=True, verbose_name="payout"),
                ),
                ("balance_after_cents", models.BigIntegerField(verbose_name="balance after")),
                ("created_at", models.DateTimeField()),
                ("settled_at", models.DateTimeField(blank=True, null=True)),
                (
                    "pair",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rounds",
                        to="seeds.seedpair",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rounds",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["player", "created_at", "id"], name="round_history"),
                    models.Index(fields=["settled_at", "id"], name="round_settlement"),
                    models.Index(
                        condition=models.Q(("settled_at__isnull", True)),
                        fields=["player", "settled_at"],
                        name="open_by_player",
                    ),
                    models.Index(
                        condition=models.Q(("settled_at__isnull", True)),
                        fields=["pair", "settled_at"],
                        name="open_by_pair",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("pair", "nonce"), name="one_round_per_nonce"),
                    models.UniqueConstraint(
                        condition=models.Q(("settled_at__isnull", True)),
                        fields=("player", "game"),
                        name="one_open_round_per_game",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("stake_cents__gt", 0)), name="stakes_something"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("payout_cents__isnull", True), ("settled_at__isnull", True)),
                            models.Q(
                                ("payout_cents__gte", 0),
                                ("payout_cents__isnull", False),
                                ("settled_at__isnull", False),
                            ),
                            _connector="OR",
                        ),
                        name="paid_when_settled",
                    ),
                ],
            },
        ),
    ]
