from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("seeds", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="seedpair",
            name="previous_hash",
            field=models.CharField(
                db_default="",
                default="",
                editable=False,
                help_text="Of the pair made before it.",
                max_length=64,
            ),
        ),
        migrations.AddField(
            model_name="seedpair",
            name="seal",
            field=models.BigIntegerField(editable=False, null=True),
        ),
    ]
