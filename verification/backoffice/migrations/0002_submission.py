from django.db import migrations, models

import games.storage.clock


class Migration(migrations.Migration):
    dependencies = [
        ("backoffice", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("sealed_outcome", models.TextField()),
                ("created_at", models.DateTimeField(default=games.storage.clock.now)),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
