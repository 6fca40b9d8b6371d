import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

from games.storage.guards import AppendOnly


class Migration(migrations.Migration):
    dependencies = [
        ("house", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="event",
            name="player",
            field=models.ForeignKey(
                blank=True,
                help_text="Whose account, seeds or round it concerns.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        AppendOnly("house_event"),
    ]
