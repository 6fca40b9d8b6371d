from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("players", "0002_folded_names_and_sessions"),
    ]

    operations = [
        migrations.AddField(
            model_name="player",
            name="external_id",
            field=models.CharField(
                editable=False,
                help_text="What the partner calls this player, until that is erased.",
                max_length=128,
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="player",
            name="partner_id",
            field=models.BigIntegerField(editable=False, null=True),
        ),
        migrations.AddConstraint(
            model_name="player",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_id__isnull", False)),
                fields=("external_id", "partner_id"),
                name="one_player_per_external_id",
            ),
        ),
    ]
