from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.views.decorators.debug import sensitive_variables
from django_otp.plugins.otp_totp.models import TOTPDevice

from games.house.models import Event
from games.lobby.accounts import MAX_USERNAME_LENGTH
from games.players.models import Token
from verification.backoffice import cells, staff
from verification.backoffice.admin.base import OfficeAdmin, Operation, done
from verification.backoffice.admin.forms import OptionalNoteForm, ReasonField
from verification.backoffice.authenticators import reset_authenticator
from verification.backoffice.cells import Link, Panel
from verification.backoffice.models import Staff
from verification.backoffice.roles import ADMINISTRATORS, FINANCE, OPERATORS

_HAND_OVER = "Hand it over in private. They can change it from the menu under their name."


class RolesForm(forms.Form):
    roles = forms.MultipleChoiceField(
        choices=[
            (OPERATORS, "Operator: seeds, payouts, players and settings"),
            (FINANCE, "Finance: reads, downloads and signs off"),
            (ADMINISTRATORS, "Administrator: everything, and manages staff"),
        ],
        widget=forms.CheckboxSelectMultiple,
    )
    reason = ReasonField()


class NewStaffForm(RolesForm):
    username = forms.CharField(
        max_length=MAX_USERNAME_LENGTH, validators=[UnicodeUsernameValidator()]
    )
    field_order = ["username"]


class ChangeStaffForm(RolesForm):
    is_active = forms.BooleanField(required=False, label="May sign in")
    field_order = ["roles", "is_active"]


class TokenForm(forms.Form):
    reason = ReasonField(label="What it is for")


@admin.register(Staff)
class StaffAdmin(OfficeAdmin):
    list_display = ("username", "roles", "standing", "authenticator", "last_signed_in")
    ordering = ("username",)
    related = ("groups",)

    def has_view_permission(self, request: Any, obj: Any = None) -> bool:
        """Guards every operation below too."""
        return request.user.is_superuser

    def get_queryset(self, request: HttpRequest) -> QuerySet[Staff]:
        devices = TOTPDevice.objects.filter(user=OuterRef("pk"), confirmed=True)
        members = super().get_queryset(request).filter(is_staff=True)
        return members.annotate(enrolled=Exists(devices))

    def initial(self, request: HttpRequest, row: Staff | None) -> dict[str, Any]:
        return {"roles": staff.roles_of(row), "is_active": row.is_active} if row else {}

    def panels(self, request: HttpRequest, row: Staff) -> list[Panel]:
        facts = [
            ("Roles", self.roles(row)),
            ("Standing", self.standing(row)),
            ("Authenticator", self.authenticator(row)),
            ("API tokens", row.tokens.count()),
            ("Added", cells.moment(row.date_joined)),
            ("Last signed in", self.last_signed_in(row)),
        ]
        return [Panel("Account", facts, links=[Link("Events", cells.list_url(Event, q=row))])]

    @Operation(
        "Add a staff member",
        None,
        "Staff have no wallet and cannot play. A password is generated, and shown once.",
        NewStaffForm,
        on_list=True,
    )
    @sensitive_variables()
    def new(self, request: Any, row: None, **values: Any) -> HttpResponse:
        password = staff.add_staff(actor=request.user, **values)
        title = f"Password for {values['username']}"
        return self.show_once(request, None, title=title, secret=password, advice=_HAND_OVER)

    @Operation(
        "Change access",
        None,
        "An account is never deleted, because the event log names it. Stop its sign-in instead.",
        ChangeStaffForm,
    )
    def edit(self, request: Any, row: Staff, **values: Any) -> str:
        staff.change_staff(staff_id=row.pk, actor=request.user, **values)
        return f"The access of {row} is changed."

    @Operation(
        "Reset the password",
        None,
        "Ends their sessions and revokes their API tokens. The new password is shown once.",
        offered=lambda row, user: row.pk != user.pk,
    )
    @sensitive_variables()
    def reset_password(self, request: Any, row: Staff, reason: str) -> HttpResponse:
        password = staff.reset_staff_password(staff_id=row.pk, actor=request.user, reason=reason)
        title = f"New password for {row}"
        return self.show_once(request, row, title=title, secret=password, advice=_HAND_OVER)

    @Operation(
        "Reset the authenticator",
        None,
        "Ends their sessions. They enrol a new device at their next sign-in.",
        offered=lambda row, user: row.enrolled and row.pk != user.pk,
    )
    def reset_totp(self, request: Any, row: Staff, reason: str) -> str:
        reset_authenticator(staff_id=row.pk, actor=request.user, reason=reason)
        return f"{row} will enrol a new authenticator at the next sign-in."

    def roles(self, row: Staff) -> str:
        return ", ".join(staff.roles_of(row))

    def standing(self, row: Staff) -> str:
        return cells.badge("active" if row.is_active else "deactivated")

    def authenticator(self, row: Any) -> str:
        return "Enrolled" if row.enrolled else "None"

    def last_signed_in(self, row: Staff) -> str:
        return cells.moment(row.last_login) or "Never"


@admin.register(Token)
class TokenAdmin(OfficeAdmin):
    """Every staff member sees their own tokens, and nobody else's."""

    list_display = ("starts_with", "made")
    empty_text = "You have no API tokens."

    def has_view_permission(self, request: Any, obj: Any = None) -> bool:
        return request.user.is_staff

    def get_queryset(self, request: Any) -> QuerySet[Token]:
        return super().get_queryset(request).filter(player=request.user)

    def panels(self, request: HttpRequest, row: Token) -> list[Panel]:
        facts = [("Starts with", self.starts_with(row)), ("Made", self.made(row))]
        return [Panel("API token", facts)]

    @Operation(
        "Make a token",
        None,
        "A program that holds it can use the API with your permissions, without a code.",
        TokenForm,
        on_list=True,
    )
    @sensitive_variables()
    def new(self, request: Any, row: None, reason: str) -> HttpResponse:
        text = staff.issue_staff_token(actor=request.user, reason=reason)
        advice = "Send it in the header “Authorization: Token …”."
        return self.show_once(request, None, title="Your new API token", secret=text, advice=advice)

    @Operation("Revoke", None, "It stops working at once.", OptionalNoteForm, danger=True)
    def revoke(self, request: Any, row: Token, note: str) -> HttpResponse:
        staff.revoke_staff_token(token=row, actor=request.user, note=note)
        return done(request, "The token is revoked.", cells.list_url(Token))

    def starts_with(self, row: Token) -> str:
        return cells.code(row)

    def made(self, row: Token) -> str:
        return cells.moment(row.created_at)
