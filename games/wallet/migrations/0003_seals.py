from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("wallet", "0002_acted_at"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="wallet",
            name="found_altered_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="transfer",
            name="partner_id",
            field=models.BigIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="transfer",
            name="seal",
            field=models.BigIntegerField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="transfer",
            name="sequence",
            field=models.BigIntegerField(editable=False, help_text="Its player's nth.", null=True),
        ),
        migrations.AddField(
            model_name="wallet",
            name="keys_known",
            field=models.IntegerField(db_default=0, default=0, editable=False),
        ),
        migrations.AddField(
            model_name="wallet",
            name="seal",
            field=models.BigIntegerField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="wallet",
            name="transfers_made",
            field=models.BigIntegerField(db_default=0, default=0, editable=False),
        ),
        migrations.AlterField(
            model_name="transfer",
            name="kind",
            field=models.CharField(
                choices=[
                    ("grant", "Grant"),
                    ("refill", "Refill"),
                    ("adjustment", "Adjustment"),
                    ("stake", "Stake"),
                    ("release", "Stake released from play"),
                    ("payout", "Payout"),
                    ("deposit", "Deposit"),
                    ("withdrawal", "Withdrawal"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="transfer",
            name="source",
            field=models.CharField(
                choices=[
                    ("wallet", "Wallet"),
                    ("in_play", "In Play"),
                    ("house", "House"),
                    ("grants", "Grants"),
                    ("adjustments", "Adjustments"),
                    ("partner", "Partner"),
                ],
                max_length=11,
            ),
        ),
        migrations.AlterField(
            model_name="transfer",
            name="target",
            field=models.CharField(
                choices=[
                    ("wallet", "Wallet"),
                    ("in_play", "In Play"),
                    ("house", "House"),
                    ("grants", "Grants"),
                    ("adjustments", "Adjustments"),
                    ("partner", "Partner"),
                ],
                max_length=11,
            ),
        ),
        migrations.AddConstraint(
            model_name="transfer",
            constraint=models.UniqueConstraint(
                condition=models.Q(("partner_id__isnull", False)),
                fields=("partner_id", "reason"),
                name="each_reference_once",
            ),
        ),
    ]
