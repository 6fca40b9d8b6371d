from typing import Any

from django.db import migrations, models

from games.players.models import folded
from games.storage.paging import keyset_pages


def fold_names(apps: Any, _editor: Any) -> None:
    """Of two stored names that fold alike, the later keeps a null and is found as before."""
    model, seen = apps.get_model("players", "Player"), set()
    for page in keyset_pages(model.objects.only("username")):
        for player in page:
            name = folded(player.username)
            player.folded_name = None if name in seen else name
            seen.add(name)
        model.objects.bulk_update(page, ["folded_name"])


class Migration(migrations.Migration):
    dependencies = [
        ("players", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="player",
            name="folded_name",
            field=models.TextField(editable=False, null=True, unique=True),
        ),
        migrations.AddField(
            model_name="player",
            name="guest_name",
            field=models.CharField(
                db_default="",
                default="",
                editable=False,
                help_text="What it was until `named_at`.",
                max_length=150,
            ),
        ),
        migrations.AddField(
            model_name="player",
            name="named_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="player",
            name="password_set_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="player",
            name="sessions_ended",
            field=models.PositiveIntegerField(
                db_default=0,
                default=0,
                editable=False,
                help_text="How often they were all signed out.",
            ),
        ),
        migrations.RunPython(fold_names, migrations.RunPython.noop),
    ]
