"""What each kind of staff member may do."""

from django.contrib.auth.models import Group, Permission
from django.db import transaction

OPERATORS = "Operators"
FINANCE = "Finance"
# Not a group but Django's superuser flag, which no permission can grant.
ADMINISTRATORS = "Administrators"

_READING = {
    "backoffice.view_adjustment",
    "backoffice.view_rotation",
    "house.view_event",
    "house.view_house",
    "house.view_table",
    "players.view_player",
    "reconciliation.view_monthclose",
    "reconciliation.view_report",
    "reviews.view_review",
    "rounds.view_round",
    "seeds.view_seedpair",
    "wallet.view_transfer",
}
PERMISSIONS = {
    OPERATORS: _READING
    | {
        "backoffice.add_adjustment",
        "backoffice.change_adjustment",
        "house.change_house",
        "house.change_table",
        "players.change_player",
        "reconciliation.rerun_report",
        "reconciliation.resolve_report",
        "reviews.change_review",
        "seeds.rotate_seedpair",
    },
    FINANCE: _READING
    | {
        "reconciliation.close_month",
        "reconciliation.download_report",
        "reconciliation.sign_off_report",
    },
}


@transaction.atomic
def prepare_groups() -> None:
    """Gives each group exactly the permissions above."""
    rows = Permission.objects.values_list("content_type__app_label", "codename", "pk")
    ids = {f"{app}.{codename}": pk for app, codename, pk in rows}
    for name, permissions in PERMISSIONS.items():
        group, _ = Group.objects.get_or_create(name=name)
        group.permissions.set([ids[permission] for permission in permissions])
