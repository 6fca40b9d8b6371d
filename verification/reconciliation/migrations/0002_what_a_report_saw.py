from typing import Any

from django.db import migrations, models

from games.storage.guards import AppendOnly, remove_guard
from verification.reconciliation.models import present_review_settings

_GUARDED = ("reconciliation_report", "reconciliation_monthclose")


def pin_as_they_stand(apps: Any, editor: Any) -> None:
    for table in _GUARDED:
        remove_guard(editor.connection, table)
    end = apps.get_model("wallet", "Transfer").objects.aggregate(id=models.Max("pk"))["id"]
    for name in ("Report", "Run"):
        apps.get_model("reconciliation", name).objects.update(last_transfer_id=end or 0)
    model = apps.get_model("house", "House")
    house = model.objects.first() or model()
    settings = {"payout_cents": house.review_payout_cents, "multiple": house.review_multiple}
    apps.get_model("reconciliation", "MonthClose").objects.update(review_settings=settings)


def _last_transfer_id() -> models.BigIntegerField:
    return models.BigIntegerField(
        default=0, help_text="The ledger's end as the checks began. They saw nothing beyond it."
    )


class Migration(migrations.Migration):
    dependencies = [
        ("house", "0001_initial"),
        ("reconciliation", "0001_initial"),
        ("wallet", "0001_initial"),
    ]

    operations = [
        migrations.AddField("report", "last_transfer_id", _last_transfer_id()),
        migrations.AddField("run", "last_transfer_id", _last_transfer_id()),
        # The real default reads today's model of the house, which a migration must not.
        migrations.SeparateDatabaseAndState(
            [migrations.AddField("monthclose", "review_settings", models.JSONField(default=dict))],
            [
                migrations.AddField(
                    "monthclose",
                    "review_settings",
                    models.JSONField(
                        default=present_review_settings,
                        help_text="What made a payout large at the close.",
                    ),
                )
            ],
        ),
        migrations.RunPython(pin_as_they_stand, migrations.RunPython.noop),
        *map(AppendOnly, _GUARDED),
    ]
