from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rounds", "0002_by_last_movement"),
    ]

    operations = [
        migrations.AddField(
            model_name="round",
            name="seal",
            field=models.BigIntegerField(editable=False, null=True),
        ),
    ]
