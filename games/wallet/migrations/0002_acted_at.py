from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("wallet", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="wallet",
            name="acted_at",
            field=models.DateTimeField(
                editable=False,
                help_text="No later action of the player is dated before this.",
                null=True,
            ),
        ),
    ]
