from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("backoffice", "0002_submission"),
    ]

    operations = [
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "id",
                    models.PositiveSmallIntegerField(default=1, primary_key=True, serialize=False),
                ),
                ("starts_at", models.DateTimeField()),
                ("until", models.DateTimeField()),
                ("last_round_id", models.BigIntegerField(default=0)),
                ("sums", models.JSONField(default=dict)),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
