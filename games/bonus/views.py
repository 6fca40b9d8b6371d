"""The lab's forms and passports. Anyone may price a bonus; saving needs an account."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import cast
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from games.bonus import jobs, library, report, results
from games.bonus.base_forms import JsonForm, LabForm
from games.bonus.comparison import side_by_side
from games.bonus.engine import limits
from games.bonus.engine.wording import times
from games.bonus.exports import DISTRIBUTION_HEADINGS, passport_json
from games.bonus.forms import FORMS, FreeSpinsForm, NameForm
from games.bonus.models import PENDING, JobStatus, Pricing
from games.bonus.starters import starters
from games.core.refusals import Code, Refusal
from games.web.downloads import Cell, csv_download, download
from games.web.middleware import accepts_body_up_to
from games.web.throttles import client_address, throttle

# Room for a file somewhat past its limit, so that the form itself can say so and keep its entries.
_MAX_BODY_BYTES = 2 * limits.MAX_FILE_BYTES
_TABS = [(form.slug, form.title) for form in FORMS.values()]


@accepts_body_up_to(_MAX_BODY_BYTES)
@require_http_methods(["GET", "HEAD", "POST"])
def lab(request: HttpRequest, slug: str = FreeSpinsForm.slug) -> HttpResponse:
    if slug not in FORMS:
        raise Http404
    if request.method != "POST":
        form = FORMS[slug]()
        starter = starters().get(request.GET.get("example", ""))
        form.initial = starter.entries if starter and starter.form == slug else {}
        return _form_page(request, form)
    file = request.FILES.get("file")
    form = FORMS[slug](request.POST, file.read() if file else None)
    try:
        _throttle(request, "odds")
    except Refusal as refusal:
        form.refuse(refusal.detail)
        return _form_page(request, form, status=429)
    pricing = jobs.submit(form=form, owner_id=request.user.pk)
    return redirect(pricing) if pricing else _form_page(request, form)


@require_safe
@never_cache
def passport(request: HttpRequest, id: UUID) -> HttpResponse:
    pricing = _find(request, id)
    if pricing.status in PENDING:
        return render(request, "bonus/working.html", {"pricing": pricing})
    if pricing.status == JobStatus.FAILED:
        return _form_page(request, _filled_form(request, pricing))
    figures = pricing.passport
    context = {
        "pricing": pricing,
        "passport": figures,
        "sign_in_url": redirect_to_login(pricing.get_absolute_url()).url,
        "kind": report.kind_name(figures),
        "method": report.method_name(figures),
        "headlines": report.headlines(figures),
        "sections": list(report.sections(figures)),
        "rules": list(report.rule_sections(figures)),
        "curves": [{"name": pricing.name, "points": pricing.charts["tail"]}],
    }
    return render(request, "bonus/passport.html", context)


@require_safe
@never_cache
def progress(request: HttpRequest, id: UUID) -> HttpResponse:
    pricing = _find(request, id)
    return JsonResponse({"status": pricing.status, "progress": pricing.progress})


@require_safe
def edit(request: HttpRequest, id: UUID) -> HttpResponse:
    return _form_page(request, _filled_form(request, _find(request, id)))


@require_safe
def edit_as_json(request: HttpRequest, id: UUID) -> HttpResponse:
    pricing, form = _finished(request, id), JsonForm()
    form.initial = pricing.entries | JsonForm.entries_for(pricing.passport["parameters"])
    return _form_page(request, form)


@require_safe
def passport_file(request: HttpRequest, id: UUID) -> HttpResponseBase:
    pricing = _finished(request, id, "download")
    content = passport_json(pricing.passport).encode()
    return download(_file_name(pricing, "passport.json"), [content], "application/json")


@require_safe
def distribution_file(request: HttpRequest, id: UUID) -> HttpResponseBase:
    pricing = _finished(request, id, "download")
    rows: Iterable[Sequence[Cell]] = chain(
        [DISTRIBUTION_HEADINGS], results.distribution_rows(pricing)
    )
    name = _file_name(pricing, "distribution.csv")
    return csv_download(name, rows, decimal_comma=request.GET.get("decimal") == "comma")


@require_POST
def save(request: HttpRequest, id: UUID) -> HttpResponse:
    pricing, form = _finished(request, id), NameForm(request.POST)
    if not request.user.is_authenticated:
        return redirect_to_login(pricing.get_absolute_url())
    try:
        if not form.is_valid():
            raise Refusal(Code.INVALID_REQUEST, f"Not saved. {form.errors['name'][0]}")
        library.save(pricing=pricing, owner_id=request.user.pk, name=form.cleaned_data["name"])
        messages.success(request, "Saved among your bonuses.")
    except Refusal as refusal:
        messages.error(request, refusal.detail)
    return redirect(pricing)


@require_POST
def delete(request: HttpRequest, id: UUID) -> HttpResponse:
    pricing = _find(request, id)
    library.delete(pricing=pricing)
    if pricing.saved_at:
        messages.success(request, f"Deleted “{pricing.name}”.")
        return redirect("bonus:saved")
    form = FORMS[pricing.form]()
    form.initial = pricing.entries
    return _form_page(request, form)


@require_safe
@login_required
def saved(request: HttpRequest) -> HttpResponse:
    owned = library.saved_by(cast(int, request.user.pk))
    bonuses = [(pricing, times(pricing.ev or 0)) for pricing in owned]
    return render(request, "bonus/saved.html", {"bonuses": bonuses, "tabs": _TABS})


@require_safe
@login_required
def compare(request: HttpRequest) -> HttpResponse:
    chosen = request.GET.getlist("bonus")
    if len(chosen) != 2:
        messages.error(request, "Tick exactly two bonuses to compare.")
        return redirect("bonus:saved")
    pair = [_finished(request, pricing_id) for pricing_id in chosen]
    names = [pricing.name for pricing in pair]
    if names[0] == names[1]:
        names = [f"{name} ({place})" for place, name in enumerate(names, 1)]
    named = list(zip(names, pair, strict=True))
    context = {
        "pair": [(name, pricing, report.method_name(pricing.passport)) for name, pricing in named],
        "sections": list(side_by_side([pricing.passport for pricing in pair], names)),
        "curves": [{"name": name, "points": pricing.charts["tail"]} for name, pricing in named],
    }
    return render(request, "bonus/compare.html", context)


def _throttle(request: HttpRequest, scope: str) -> None:
    throttle(scope, request.user.pk or client_address(request))


def _find(request: HttpRequest, pricing_id: UUID | str, scope: str = "read") -> Pricing:
    _throttle(request, scope)
    return library.find(pricing_id=pricing_id, viewer_id=request.user.pk)


def _finished(request: HttpRequest, pricing_id: UUID | str, scope: str = "read") -> Pricing:
    pricing = _find(request, pricing_id, scope)
    if pricing.status != JobStatus.DONE:
        raise Refusal(Code.NOT_FOUND, "This passport is not finished.")
    return pricing


def _filled_form(request: HttpRequest, pricing: Pricing) -> LabForm:
    """The form as it was sent, checked again where that offers a choice or places an error."""
    entries, failed = pricing.entries, pricing.status == JobStatus.FAILED
    form = FORMS[pricing.form](entries)
    if (failed or entries.get("version")) and entries["text"] and not form.is_long_to_read():
        _throttle(request, "odds")
        if not form.is_valid() or not failed:
            return form
    if failed:
        form.refuse(pricing.refusal_detail)
        return form
    form = FORMS[pricing.form]()
    form.initial = entries
    return form


def _form_page(request: HttpRequest, form: LabForm, status: int = 200) -> HttpResponse:
    context = {"form": form, "tabs": _TABS, "starters": starters().values()}
    return render(request, "bonus/lab.html", context, status=status)


def _file_name(pricing: Pricing, ending: str) -> str:
    return f"{slugify(pricing.name)[:60] or 'bonus'}-{ending}"
