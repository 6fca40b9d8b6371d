import django.db.models.functions.comparison
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rounds", "0001_initial"),
        ("seeds", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="round",
            index=models.Index(
                models.F("player"),
                django.db.models.functions.comparison.Coalesce("settled_at", "created_at"),
                models.F("id"),
                name="round_by_last_movement",
            ),
        ),
    ]
