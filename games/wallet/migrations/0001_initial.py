import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

from games.storage.guards import AppendOnly


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("players", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Wallet",
            fields=[
                (
                    "player",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("balance_cents", models.BigIntegerField(default=0, verbose_name="balance")),
            ],
            options={
                "default_permissions": ("view",),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("balance_cents__gte", 0)), name="never_overdrawn"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Transfer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("grant", "Grant"),
                            ("refill", "Refill"),
                            ("adjustment", "Adjustment"),
                            ("stake", "Stake"),
                            ("release", "Stake released from play"),
                            ("payout", "Payout"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("wallet", "Wallet"),
                            ("in_play", "In Play"),
                            ("house", "House"),
                            ("grants", "Grants"),
                            ("adjustments", "Adjustments"),
                        ],
                        max_length=11,
                    ),
                ),
                (
                    "target",
                    models.CharField(
                        choices=[
                            ("wallet", "Wallet"),
                            ("in_play", "In Play"),
                            ("house", "House"),
                            ("grants", "Grants"),
                            ("adjustments", "Adjustments"),
                        ],
                        max_length=11,
                    ),
                ),
                ("amount_cents", models.BigIntegerField(verbose_name="amount")),
                ("balance_after_cents", models.BigIntegerField(verbose_name="balance after")),
                ("round_id", models.BigIntegerField(blank=True, null=True)),
                ("reason", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(db_index=True)),
                (
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="transfers",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["player", "created_at", "id"], name="transfer_statement"),
                    models.Index(
                        condition=models.Q(("round_id__isnull", True)),
                        fields=["player", "created_at"],
                        name="transfer_outside_play",
                    ),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("amount_cents__gt", 0)), name="moves_something"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("source", models.F("target")), _negated=True),
                        name="moves_somewhere",
                    ),
                    models.UniqueConstraint(
                        fields=("round_id", "kind"), name="one_of_a_kind_per_round"
                    ),
                ],
            },
        ),
        AppendOnly("wallet_transfer"),
    ]
