from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.text import Truncator, capfirst

from games.core.refusals import Code, Refusal
from games.house.models import Event
from games.rounds.models import Round
from games.seeds.models import Cause, SeedPair, State
from verification.backoffice import cells
from verification.backoffice.admin.base import OfficeAdmin, Operation, done
from verification.backoffice.admin.forms import ReasonField
from verification.backoffice.admin.listing import ChoiceFilter, account_named, hex_prefix
from verification.backoffice.cells import Link, Panel
from verification.backoffice.models import Rotation
from verification.backoffice.rotations import order_rotation_of_all, rotate_pairs

MAY_ROTATE = "seeds.rotate_seedpair"
WAITING = "waiting"
_REVEAL = "A retired seed is revealed at once or, if a ride is open on it, when that ride ends."


class RotationForm(forms.Form):
    cause = forms.TypedChoiceField(
        label="Kind",
        choices=[
            (Cause.OPERATOR, "Routine: retire the active pair"),
            (Cause.LEAK, "Suspected leak: retire the active pair and the next seed too"),
        ],
        coerce=Cause,
        initial=Cause.OPERATOR,
        widget=forms.RadioSelect,
    )
    reason = ReasonField()


class StateFilter(ChoiceFilter):
    title = parameter_name = "state"
    options = [*State.choices, (WAITING, "Waits on a ride")]

    def narrow(self, queryset: QuerySet[Any], value: str) -> QuerySet[Any]:
        if value == WAITING:
            return queryset.filter(state=State.RETIRED, has_open_round=True)
        return queryset.filter(state=value)


@admin.register(SeedPair)
class SeedPairAdmin(OfficeAdmin):
    list_display = ("commitment", "owner", "standing", "uses", "activated", "retired_for")
    list_filter = (StateFilter,)
    search_help_text = "Player or commitment"
    related = ("player",)
    actions = ("rotate_selected",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[SeedPair]:
        # Not a subquery for each pair, for which SQLite reads all of that pair's rounds.
        in_play = Q(pk__in=Round.objects.open().values("pair"))
        pairs = super().get_queryset(request).defer("sealed_seed")
        return pairs.annotate(has_open_round=in_play)

    def search(self, queryset: QuerySet[SeedPair], text: str) -> QuerySet[SeedPair]:
        player = account_named(text)
        by_player = Q(player=player) if player else Q()
        return queryset.filter(hex_prefix("server_seed_hash", text, 64) | by_player)

    def panels(self, request: HttpRequest, row: SeedPair) -> list[Panel]:
        open_rounds = row.rounds.open()
        seeds = [
            ("Player", self.owner(row)),
            ("State", self.standing(row)),
            *(("Open ride", cells.link_to(played)) for played in open_rounds),
            ("Commitment", cells.code(row.server_seed_hash)),
            ("Server seed", cells.code(row.server_seed) or "Sealed. Nobody can read it yet."),
            ("Client seed", cells.code(row.client_seed)),
            ("Chosen by", row.client_seed_source and f"The {row.client_seed_source}"),
            ("Rounds played", self.uses(row)),
        ]
        life = [
            ("Committed", cells.moment(row.created_at)),
            ("Activated", self.activated(row)),
            ("Retired", cells.moment(row.retired_at)),
            ("Retired because", self.retired_for(row)),
            ("Revealed", cells.moment(row.revealed_at)),
        ]
        rounds = Link("Its rounds", cells.list_url(Round, q=row.server_seed_hash))
        events = Link("Its events", cells.list_url(Event, q=row.server_seed_hash))
        return [Panel("Seed pair", seeds, links=[rounds]), Panel("Its life", life, links=[events])]

    @Operation(
        "Rotate",
        MAY_ROTATE,
        f"The player's next bet will be on a new pair. {_REVEAL}",
        RotationForm,
        offered=lambda row, user: row.state == State.ACTIVE,
    )
    def rotate(self, request: Any, row: SeedPair, **choices: Any) -> str:
        if not rotate_pairs(pairs=[row], actor=request.user, **choices):
            raise Refusal(Code.SEED_CHANGED, "This pair is not active, so nothing was rotated.")
        return f"Rotated the seeds of {row.player}."

    @Operation(
        "Rotate all pairs",
        MAY_ROTATE,
        f"A worker rotates every player's pair in the background, while play goes on. {_REVEAL}",
        RotationForm,
        on_list=True,
    )
    def rotate_all(self, request: Any, row: None, **choices: Any) -> HttpResponse:
        rotation = order_rotation_of_all(actor=request.user, **choices)
        message = "Ordered. A worker takes it up within 15 seconds."
        return done(request, message, cells.page_url(Rotation, rotation.pk))

    def has_rotate_permission(self, request: Any) -> bool:
        return request.user.has_perm(MAY_ROTATE)

    @admin.action(description="Rotate selected pairs", permissions=["rotate"])
    def rotate_selected(self, request: Any, queryset: QuerySet[SeedPair]) -> HttpResponse | None:
        pairs = list(queryset[: self.list_per_page + 1])
        if len(pairs) > self.list_per_page:
            detail = f"Select at most {self.list_per_page} pairs, or use “Rotate all pairs”."
            messages.error(request, detail)
            return None
        form = RotationForm(request.POST if "reason" in request.POST else None)
        if form.is_valid():
            rotated = rotate_pairs(pairs=pairs, actor=request.user, **form.cleaned_data)
            report = f"Rotated the seeds of {rotated} player{'s' * (rotated != 1)}."
            if form.cleaned_data["cause"] != Cause.LEAK and rotated < len(pairs):
                report += f" Skipped {len(pairs) - rotated} of the pairs: not active."
            messages.add_message(request, messages.SUCCESS if rotated else messages.WARNING, report)
            return None
        names = ", ".join(sorted({pair.player.username for pair in pairs}))
        operation = Operation("Rotate selected pairs", MAY_ROTATE, f"Players: {names}. {_REVEAL}")
        hidden = [("action", "rotate_selected"), *((ACTION_CHECKBOX_NAME, p.pk) for p in pairs)]
        context = {"operation": operation, "form": form, "hidden": hidden, "title": operation.label}
        back = request.get_full_path()
        return self.page(request, operation.template, None, back=back, **context)

    def commitment(self, row: SeedPair) -> str:
        return cells.code(row.server_seed_hash[:12])

    @admin.display(description="player")
    def owner(self, row: SeedPair) -> str:
        return cells.link_to(row.player)

    @admin.display(description="state")
    def standing(self, row: Any) -> str:
        waits = row.state == State.RETIRED and row.has_open_round
        return cells.badge("waits on a ride" if waits else row.state)

    @admin.display(description="rounds")
    def uses(self, row: SeedPair) -> str:
        return cells.count(row.rounds_played)

    def activated(self, row: SeedPair) -> str:
        return cells.moment(row.activated_at)

    @admin.display(description="retired because")
    def retired_for(self, row: SeedPair) -> str:
        return str(capfirst(row.get_retired_because_display()))


@admin.register(Rotation)
class RotationAdmin(OfficeAdmin):
    list_display = ("ordered", "requested_by", "kind", "why", "progress", "standing")
    related = ("requested_by",)
    empty_text = "Nobody has rotated all pairs yet. That starts from the list of seed pairs."
    detail_template = "backoffice/rotation.html"

    def panels(self, request: HttpRequest, row: Rotation) -> list[Panel]:
        facts = [
            ("State", self.standing(row)),
            ("Players", self.progress(row)),
            ("Kind", self.kind(row)),
            ("Reason", row.reason),
            ("Ordered by", row.requested_by),
            ("Ordered", self.ordered(row)),
            ("Finished", cells.moment(row.finished_at)),
        ]
        waiting = Link("Pairs that wait on a ride", cells.list_url(SeedPair, state=WAITING))
        return [Panel("Rotation of all pairs", facts, links=[waiting])]

    def ordered(self, row: Rotation) -> str:
        return cells.moment(row.requested_at)

    def kind(self, row: Rotation) -> str:
        return "Suspected leak" if row.cause == Cause.LEAK else "Routine"

    def why(self, row: Rotation) -> str:
        return Truncator(row.reason).chars(60)

    def progress(self, row: Rotation) -> str:
        bar = '<progress aria-label="Players done" value="{0}" max="{1}"></progress> {0} of {1}'
        return format_html(bar, row.players_done, row.players)

    @admin.display(description="state")
    def standing(self, row: Rotation) -> str:
        return cells.badge("done" if row.finished_at else "running")
