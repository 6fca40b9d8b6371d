"""The account page, and each form on it."""

from collections.abc import Iterator
from typing import Any

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.forms import BaseForm
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from games.core.cents import display_cents, format_cents
from games.core.refusals import Code, Refusal
from games.house.models import House
from games.lobby import forms, refills
from games.players import passwords, safer_play, tokens
from games.players.models import LossLimit, Period, Player
from games.rounds.sitting import note_reality_check
from games.rounds.views import player_page
from games.storage import clock
from games.wallet.results import net_results_cents
from games.web.forms import next_address
from games.web.throttles import throttle


@player_page("GET")
def account(request: HttpRequest, player: Player) -> HttpResponse:
    return _account_page(request, player)


@player_page("POST")
def set_limit(request: HttpRequest, player: Player, period: str) -> HttpResponse:
    if period not in Period.values:
        raise Http404
    throttle("account", player.pk)
    form = forms.LossLimitForm(request.POST, prefix=period)
    if not form.is_valid():
        return _account_page(request, player, refused=form)
    cents = form.cleaned_data["amount"]
    limit = safer_play.set_loss_limit(
        player_id=player.pk, period=Period(period), amount_cents=cents
    )
    change = "removed" if cents is None else display_cents(cents)
    when = f"from {clock.local_text(limit.looser_from)}" if limit.looser_from else "from now"
    return _done(request, f"Your {limit} is {change} {when}.")


@player_page("POST")
def take_break(request: HttpRequest, player: Player) -> HttpResponse:
    throttle("account", player.pk)
    form = forms.BreakForm(request.POST)
    if not form.is_valid():
        return _account_page(request, player, refused=form)
    name = form.cleaned_data["length"]
    label, length = forms.BREAKS[name]
    if "confirmed" not in request.POST:
        end = clock.now() + length
        context = {"length": name, "label": label, "until": max(end, player.excluded_until or end)}
        return render(request, "lobby/confirm_break.html", context)
    safer_play.take_break(player_id=player.pk, length=length)
    return _done(request, "Your break has begun.")


@player_page("POST")
def set_reality_check(request: HttpRequest, player: Player) -> HttpResponse:
    throttle("account", player.pk)
    form = forms.RealityCheckForm(request.POST)
    if not form.is_valid():
        return _account_page(request, player, refused=form)
    minutes = form.cleaned_data["minutes"]
    safer_play.set_reality_check(player_id=player.pk, minutes=minutes)
    note_reality_check(request)
    every = f"comes every {minutes} minutes" if minutes else "is off"
    return _done(request, f"The reality check {every}.")


@player_page("POST")
def answer_reality_check(request: HttpRequest, player: Player) -> HttpResponse:
    throttle("account", player.pk)
    note_reality_check(request)
    stopping = "stop" in request.POST
    return HttpResponseRedirect("/account/#safer-play" if stopping else next_address(request))


@player_page("POST")
def refill(request: HttpRequest, player: Player) -> HttpResponse:
    throttle("account", player.pk)
    try:
        balance_cents = refills.refill(player_id=player.pk)
        messages.success(request, f"Refilled. Your balance is {display_cents(balance_cents)}.")
    except Refusal as refusal:
        messages.error(request, refusal.detail)
    return HttpResponseRedirect(next_address(request, otherwise="/account/"))


@sensitive_post_parameters()
@player_page("POST")
def change_password(request: HttpRequest, player: Player) -> HttpResponse:
    throttle("account", player.pk)
    form = forms.ChangePasswordForm(player, request.POST)
    if not form.is_valid():
        return _account_page(request, player, refused=form)
    password = form.cleaned_data["new_password"]
    request.user = passwords.change_password(player_id=player.pk, password=password)
    update_session_auth_hash(request, request.user)
    return _done(request, "Your password is changed, and your other devices are signed out.")


@player_page("POST")
def new_token(request: HttpRequest, player: Player) -> HttpResponse:
    throttle("account", player.pk)
    # Not through a redirect, which would have to store the token somewhere on the way.
    return _account_page(request, player, token_text=tokens.issue_token(player_id=player.pk))


@player_page("POST")
def revoke_tokens(request: HttpRequest, player: Player) -> HttpResponse:
    throttle("account", player.pk)
    which = request.POST.get("token", "")
    if which != "all" and not (which.isdecimal() and len(which) <= 18):
        raise Refusal(Code.INVALID_REQUEST, "The form did not say which token to revoke.")
    token_id = None if which == "all" else int(which)
    count = tokens.revoke_tokens(player_id=player.pk, token_id=token_id)
    return _done(request, f"{count} token{'' if count == 1 else 's'} revoked.")


def _done(request: HttpRequest, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("lobby:account")


def _account_page(
    request: HttpRequest, player: Player, *, refused: BaseForm | None = None, token_text: str = ""
) -> HttpResponse:
    def shown(fresh: BaseForm) -> BaseForm:
        is_same = refused and type(refused) is type(fresh) and refused.prefix == fresh.prefix
        return refused if refused and is_same else fresh

    until = player.excluded_until
    context = {
        "limits": [limit | {"form": shown(limit["form"])} for limit in _limits(player)],
        "loosening_hours": int(safer_play.LOOSENING_DELAY.total_seconds()) // 3600,
        "break_form": shown(forms.BreakForm()),
        "break_until": until if until and until > clock.now() else None,
        "check_form": shown(
            forms.RealityCheckForm(initial={"minutes": player.reality_check_minutes})
        ),
        "password_form": shown(forms.ChangePasswordForm(player)),
        "tokens": player.tokens.order_by("-pk"),
        "token_text": token_text,
        "grant_cents": House.current().grant_cents,
        "least_stake_cents": refills.least_stake_cents(),
        "refused": refused,
    }
    return render(request, "lobby/account.html", context, status=400 if refused else 200)


def _limits(player: Player) -> Iterator[dict[str, Any]]:
    now = clock.now()
    stored = {limit.period: limit for limit in player.loss_limits.all()}
    results = net_results_cents(player.wallet, since=[period.start(now) for period in Period])
    for period, net_cents in zip(Period, results, strict=True):
        limit = stored.get(period, LossLimit())
        cents = limit.cents_at(now)
        initial = {} if cents is None else {"amount": format_cents(cents)}
        yield {
            "period": period,
            "cents": cents,
            "net_cents": net_cents,
            "left_cents": None if cents is None else max(0, cents + net_cents),
            "pending": limit if limit.looser_from and limit.looser_from > now else None,
            "form": forms.LossLimitForm(prefix=period.value, initial=initial),
        }
