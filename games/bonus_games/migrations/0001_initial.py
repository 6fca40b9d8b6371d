import django.db.models.deletion
from django.db import migrations, models

from games.storage.guards import AppendOnly


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("rounds", "0003_seals"),
    ]

    operations = [
        migrations.CreateModel(
            name="BonusGame",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(unique=True)),
                ("name", models.CharField(max_length=60)),
                ("kind", models.CharField(max_length=20)),
                ("definition", models.TextField()),
                ("definition_hash", models.CharField(max_length=64)),
                ("stakes_cents", models.JSONField(verbose_name="stakes")),
                ("rtp", models.FloatField(verbose_name="RTP before flooring")),
                ("passport_json", models.TextField()),
                ("figures_json", models.TextField()),
                ("published_at", models.DateTimeField()),
                ("seal", models.BigIntegerField(editable=False, null=True)),
            ],
            options={
                "default_permissions": ("view", "add", "change"),
            },
        ),
        migrations.CreateModel(
            name="Closure",
            fields=[
                (
                    "game",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="bonus_games.bonusgame",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Purchase",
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
                ("picks", models.TextField()),
                (
                    "game",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="bonus_games.bonusgame",
                    ),
                ),
            ],
            options={
                "default_permissions": ("view",),
            },
        ),
        AppendOnly("bonus_games_bonusgame"),
    ]
