from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("partners", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="key",
            name="seal",
            field=models.BigIntegerField(editable=False, null=True),
        ),
    ]
