"""Finance's pages. Nothing here is edited, so every stock form is replaced or shut."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path

from games.core.refusals import Refusal
from games.house.reasons import MAX_REASON_LENGTH
from games.web.throttles import throttle
from verification.backoffice.admin import report_context
from verification.backoffice.admin.read_only import ReadOnlyAdmin
from verification.reconciliation.exports.files import TABLES
from verification.reconciliation.models import MonthClose, Report
from verification.reconciliation.reports import approvals, days, schedule
from verification.reconciliation.serializers import DownloadQuery


class FinanceAdmin(ReadOnlyAdmin):
    def page(
        self, request: HttpRequest, name: str, context: report_context.Context
    ) -> TemplateResponse:
        request.current_app = self.admin_site.name
        shared = {"content_title": context["title"], "longest_note": MAX_REASON_LENGTH}
        context = {**self.admin_site.each_context(request), **shared, **context}
        return TemplateResponse(request, f"admin/reconciliation/{name}.html", context)

    def route(self, address: str, view: Callable[..., Any], name: str) -> URLPattern:
        return path(address, self.admin_site.admin_view(view), name=f"reconciliation_{name}")


@admin.register(Report)
class ReportAdmin(FinanceAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("", self.month, "report_changelist"),
            self.route("today/", self.today, "today"),
            self.route("downloads/", self.downloads, "downloads"),
            self.route("<str:object_id>/", self.report, "report_change"),
        ]

    def month(self, request: Any) -> HttpResponse:
        _require(request, "view_report")
        typed = request.GET.get("month")
        month = schedule.parse_month(typed) if typed else schedule.last_closed_day()
        if request.method != "POST":
            return self.page(request, "month", report_context.month_page(month))
        if "close" in request.POST:
            with _acting(request, "close_month", f"{month:%B %Y} is closed."):
                approvals.close_month(month=month, actor=request.user, note=_note(request))
        else:
            self._sign_off_chosen(request)
        return redirect(request.get_full_path())

    def report(self, request: Any, object_id: str) -> HttpResponse:
        _require(request, "view_report")
        report = self.get_object(request, object_id)
        if report is None:
            raise Http404
        if request.method != "POST":
            return self.page(request, "report", report_context.report_page(report))
        actor, note = request.user, _note(request)
        if "rerun" in request.POST:
            with _acting(request, "rerun_report", "A worker will add the new version shortly."):
                approvals.request_rerun(day=report.date, actor=actor, reason=note)
        elif "resolve" in request.POST:
            with _acting(request, "resolve_report", "What you found is recorded."):
                approvals.resolve(report=report, actor=actor, note=note)
        else:
            with _acting(request, "sign_off_report", f"{report.date} is signed off."):
                approvals.sign_off(report=report, actor=actor, note=note)
        return redirect(report)

    def today(self, request: HttpRequest) -> HttpResponse:
        _require(request, "view_report")
        throttle("download", request.user.pk)
        report = days.provisional_report(schedule.today())
        return self.page(request, "report", report_context.report_page(report))

    def downloads(self, request: Any) -> HttpResponseBase:
        _require(request, "download_report")
        asked, problem = request.GET.dict(), None
        if "format" in asked:
            throttle("download", request.user.pk)
            # One list offers the three kinds of file.
            asked["format"], comma, _ = asked["format"].partition(";")
            query = DownloadQuery(data={**_filled(asked), "decimal_comma": bool(comma)})
            try:
                if query.is_valid():
                    return query.download(request.user)
                problem = " ".join(f"{name}: {why[0]}" for name, why in query.errors.items())
            except Refusal as refusal:
                problem = refusal.detail
        last = schedule.last_closed_day()
        defaults = {"date": str(last), "month": f"{last:%Y-%m}", "last_day": str(last)}
        context = {
            "title": "Downloads",
            "problem": problem,
            "asked": {**defaults, "first_day": str(last.replace(day=1)), **asked},
            "today": str(schedule.today()),
        }
        response = self.page(request, "downloads", context)
        response.status_code = 400 if problem else 200
        return response

    def page(
        self, request: HttpRequest, name: str, context: report_context.Context
    ) -> TemplateResponse:
        choices = {table: table.replace("_", " ").capitalize() for table in TABLES}
        return super().page(request, name, {"table_choices": choices, **context})

    def _sign_off_chosen(self, request: Any) -> None:
        _require(request, "sign_off_report")
        chosen = (self.get_object(request, pk) for pk in request.POST.getlist("report")[:31])
        signed = []
        for report in filter(None, chosen):
            with _acting(request, "sign_off_report"):
                approvals.sign_off(report=report, actor=request.user)
                signed.append(report.date)
        if signed:
            messages.success(request, f"Signed off: {schedule.describe_days(sorted(signed))}.")
        elif "report" not in request.POST:
            messages.error(request, "Tick the days to sign off.")


@admin.register(MonthClose)
class MonthAdmin(FinanceAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [self.route("", self.months, "monthclose_changelist")]

    def months(self, request: HttpRequest) -> HttpResponse:
        _require(request, "view_monthclose")
        return self.page(request, "months", report_context.months_page())


def _require(request: HttpRequest, permission: str) -> None:
    if not request.user.has_perm(f"reconciliation.{permission}"):
        raise PermissionDenied


@contextmanager
def _acting(request: HttpRequest, permission: str, done: str = "") -> Iterator[None]:
    _require(request, permission)
    try:
        yield
    except Refusal as refusal:
        messages.error(request, refusal.detail)
    else:
        messages.success(request, done)


def _note(request: HttpRequest) -> str:
    return request.POST.get("note", "")


def _filled(fields: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in fields.items() if value}
