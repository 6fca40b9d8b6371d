from django.db import migrations, models

from games.storage.guards import AppendOnly
from verification.reconciliation.models import present_account_numbers, present_partner_names

_PINNED = {"account_numbers": present_account_numbers, "partner_names": present_partner_names}


class Migration(migrations.Migration):
    dependencies = [("reconciliation", "0003_seal_the_books")]

    operations = [
        migrations.AddField("report", "streaks", models.BinaryField(null=True)),
        migrations.CreateModel(
            "Chart",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("numbers", models.JSONField(default=dict, help_text="By account.")),
            ],
            options={
                "verbose_name": "account numbers",
                "verbose_name_plural": "account numbers",
                "default_permissions": ("view", "change"),
            },
        ),
        # The real defaults read today's models, which a migration must not.
        migrations.SeparateDatabaseAndState(
            [
                migrations.AddField("monthclose", name, models.JSONField(default=dict))
                for name in _PINNED
            ],
            [
                migrations.AddField("monthclose", name, models.JSONField(default=default))
                for name, default in _PINNED.items()
            ],
        ),
        AppendOnly("reconciliation_monthclose"),
    ]
