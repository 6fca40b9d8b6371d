import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("house", "0002_event_player"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="house",
            options={
                "permissions": [("start_signing_key", "Can start a new signing key")],
                "verbose_name": "house settings",
                "verbose_name_plural": "house settings",
            },
        ),
        migrations.CreateModel(
            name="Front",
            fields=[
                (
                    "id",
                    models.PositiveSmallIntegerField(
                        default=1, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.CharField(default="Fairhouse", max_length=40)),
                (
                    "accent",
                    models.CharField(
                        default="#e6be63",
                        help_text="Buttons take it as it is. For text it is lightened until it can be read.",
                        max_length=7,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^#[0-9a-f]{6}\\Z", "Give a colour such as #e6be63."
                            )
                        ],
                        verbose_name="accent colour",
                    ),
                ),
                (
                    "footer_text",
                    models.CharField(
                        blank=True,
                        help_text="Plain text, in place of “… takes no payments and pays nothing out.”",
                        max_length=500,
                    ),
                ),
                (
                    "imprint_url",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[
                            django.core.validators.URLValidator(
                                ["https", "http"], message="Give a whole address, from https://."
                            )
                        ],
                        verbose_name="link to the imprint",
                    ),
                ),
                (
                    "privacy_url",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[
                            django.core.validators.URLValidator(
                                ["https", "http"], message="Give a whole address, from https://."
                            )
                        ],
                        verbose_name="link to the privacy notice",
                    ),
                ),
                (
                    "terms_url",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[
                            django.core.validators.URLValidator(
                                ["https", "http"], message="Give a whole address, from https://."
                            )
                        ],
                        verbose_name="link to the terms",
                    ),
                ),
                ("logo", models.BinaryField(blank=True, default=b"")),
                ("logo_type", models.CharField(blank=True, editable=False, max_length=20)),
                ("logo_digest", models.CharField(blank=True, editable=False, max_length=16)),
                (
                    "allows_guests",
                    models.BooleanField(default=True, verbose_name="visitors may play as guests"),
                ),
                (
                    "allows_sign_up",
                    models.BooleanField(
                        default=True, verbose_name="visitors and guests may sign up"
                    ),
                ),
                (
                    "shows_odds_lab",
                    models.BooleanField(
                        default=True, verbose_name="players see a link to the odds lab"
                    ),
                ),
                (
                    "shows_api",
                    models.BooleanField(default=True, verbose_name="players see links to the API"),
                ),
            ],
            options={
                "verbose_name": "front of house",
                "verbose_name_plural": "front of house",
                "default_permissions": ("view", "change"),
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_front")
                ],
            },
        ),
    ]
