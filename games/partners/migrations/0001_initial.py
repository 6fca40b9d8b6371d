import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import games.storage.clock


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("rounds", "0002_by_last_movement"),
        ("wallet", "0002_acted_at"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Partner",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=60, unique=True)),
                (
                    "origins",
                    models.JSONField(
                        default=list, help_text="The sites that may frame its players."
                    ),
                ),
                ("is_active", models.BooleanField(default=True, verbose_name="switched on")),
                (
                    "created_at",
                    models.DateTimeField(default=games.storage.clock.now, editable=False),
                ),
            ],
            options={
                "default_permissions": ("view", "add", "change"),
            },
        ),
        migrations.CreateModel(
            name="Launch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("table_url", models.TextField()),
                ("language", models.CharField(blank=True, max_length=20)),
                ("return_url", models.TextField(blank=True)),
                ("expires_at", models.DateTimeField(db_index=True)),
                ("is_used", models.BooleanField(default=False)),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="launches",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Key",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                (
                    "prefix",
                    models.CharField(editable=False, help_text="To tell keys apart.", max_length=8),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=games.storage.clock.now, editable=False),
                ),
                (
                    "ends_at",
                    models.DateTimeField(help_text="Set when a newer key is made.", null=True),
                ),
                (
                    "partner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="keys",
                        to="partners.partner",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="FeedEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.UUIDField(default=uuid.uuid4, editable=False)),
                (
                    "position",
                    models.BigIntegerField(
                        help_text="Null until the feed is next read.", null=True
                    ),
                ),
                (
                    "is_whole_balance",
                    models.BooleanField(default=False, help_text='It was asked for as "all".'),
                ),
                (
                    "round",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="rounds.round",
                    ),
                ),
                (
                    "transfer",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="feed_entry",
                        to="wallet.transfer",
                    ),
                ),
                (
                    "partner",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="feed",
                        to="partners.partner",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "indexes": [
                    models.Index(
                        condition=models.Q(("position__isnull", True)),
                        fields=["partner", "id"],
                        name="entry_without_position",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("position__isnull", False)),
                        fields=("partner", "position"),
                        name="one_entry_per_position",
                    )
                ],
            },
        ),
    ]
