from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("seeds", "0002_seals"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="seedpair",
            index=models.Index(
                condition=models.Q(("state", "revealed")), fields=["id"], name="revealed"
            ),
        ),
    ]
