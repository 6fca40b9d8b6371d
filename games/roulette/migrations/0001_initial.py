import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("rounds", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Spin",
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
                ("pocket", models.PositiveSmallIntegerField()),
                ("bets_checksum", models.PositiveIntegerField()),
            ],
            options={
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Bet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64)),
                ("stake_cents", models.BigIntegerField(verbose_name="stake")),
                ("payout_cents", models.BigIntegerField(verbose_name="payout")),
                (
                    "spin",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="bets",
                        to="roulette.spin",
                    ),
                ),
            ],
            options={
                "default_permissions": ("view",),
            },
        ),
    ]
