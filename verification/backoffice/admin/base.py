"""The shape of every back-office page.

No page edits a row. A model has a list, a page of panels, and operations: each a small form that
makes one call to a service, which checks it, does it and writes the event log.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.text import capfirst

from games.core.refusals import Refusal
from verification.backoffice.admin.forms import ReasonForm
from verification.backoffice.admin.listing import MAX_SEARCH_LENGTH, UncountedList
from verification.backoffice.admin.read_only import ReadOnlyAdmin
from verification.backoffice.cells import Panel, list_url, page_url

Method = TypeVar("Method", bound=Callable[..., Any])


@dataclass(frozen=True)
class Operation:
    label: str
    permission: str | None
    explanation: str
    form: type[forms.Form] = ReasonForm
    # Only decides whether the button shows. The service decides whether the thing may be done.
    offered: Callable[[Any, Any], bool] = lambda row, user: True
    on_list: bool = False
    danger: bool = False
    template: str = "backoffice/operation.html"

    do_not_call_in_templates = True

    def __call__(self, method: Method) -> Method:
        """Marks `method(self, request, row, **values)`, which returns a message or a page."""
        method.operation = self  # type: ignore[attr-defined]
        return method

    def allows(self, user: Any) -> bool:
        return self.permission is None or user.has_perm(self.permission)


class OfficeAdmin(ReadOnlyAdmin):
    change_list_template = "backoffice/list.html"
    detail_template = "backoffice/detail.html"
    list_per_page = 50
    list_select_related = ()
    ordering: tuple[str, ...] = ("-pk",)
    sortable_by = ()
    show_facets = admin.ShowFacets.NEVER
    search_help_text = ""
    empty_text = "Nothing here yet."
    # Prefetched, not joined, so that no planner can choose to start from the other table.
    related: tuple[Any, ...] = ()

    def panels(self, request: HttpRequest, row: Any) -> list[Panel]:
        raise Http404

    def search(self, queryset: QuerySet[Any], text: str) -> QuerySet[Any]:
        return queryset

    def initial(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        """What the operations' forms start with."""
        return {}

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """Django would filter by any column named in the address, a secret one included."""
        return lookup in {spec.parameter_name for spec in self.list_filter}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).prefetch_related(*self.related)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        text = search_term.strip()[:MAX_SEARCH_LENGTH]
        return self.search(queryset, text) if text else queryset, False

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[UncountedList]:
        return UncountedList

    def get_urls(self) -> list[URLPattern]:
        routes: list[tuple[str, Any, str]] = [
            ("", self.changelist_view, "changelist"),
            ("<str:object_id>/change/", self.detail_view, "change"),
        ]
        for name, operation in self.operations().items():
            route = ("" if operation.on_list else "<str:object_id>/") + name.replace("_", "-")
            routes.append((f"{route}/", partial(self.operation_view, name=name), name))
        prefix = f"{self.opts.app_label}_{self.opts.model_name}"
        return [
            path(route, self.admin_site.admin_view(view), name=f"{prefix}_{name}")
            for route, view, name in routes
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        title = capfirst(self.opts.verbose_name_plural)
        context = {"title": title, "buttons": self.buttons(request, None)}
        return super().changelist_view(request, context)

    def detail_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        row = self.find(request, object_id)
        panels, buttons = self.panels(request, row), self.buttons(request, row)
        return self.page(request, self.detail_template, row, panels=panels, buttons=buttons)

    def operation_view(
        self, request: HttpRequest, name: str, object_id: str | None = None
    ) -> HttpResponse:
        operation = self.operations()[name]
        if not (self.has_view_permission(request) and operation.allows(request.user)):
            raise PermissionDenied
        row = None if object_id is None else self.find(request, object_id)
        back = list_url(self.model) if row is None else page_url(self.model, row.pk)
        data = request.POST if request.method == "POST" else None
        form = operation.form(data, initial=self.initial(request, row))
        if form.is_valid():
            try:
                outcome = getattr(self, name)(request, row, **form.cleaned_data)
            except Refusal as refusal:
                form.add_error(None, refusal.detail)
            else:
                return (
                    outcome if isinstance(outcome, HttpResponse) else done(request, outcome, back)
                )
        context = {"title": operation.label, "operation": operation, "form": form, "back": back}
        return self.page(request, operation.template, row, **context)

    def buttons(self, request: HttpRequest, row: Any) -> list[dict[str, Any]]:
        """The operations that this person is offered on a row, or with no row on the list."""
        return [
            {
                "operation": operation,
                "form": operation.form(auto_id=f"{name}_%s"),
                "url": list_url(self.model, name)
                if row is None
                else page_url(self.model, row.pk, name),
            }
            for name, operation in self.operations().items()
            if operation.on_list == (row is None)
            and operation.allows(request.user)
            and operation.offered(row, request.user)
        ]

    def page(self, request: HttpRequest, template: str, row: Any, **context: Any) -> HttpResponse:
        shared = {"opts": self.opts, "original": row, "title": capfirst(str(row))}
        return TemplateResponse(
            request, template, self.admin_site.each_context(request) | shared | context
        )

    def show_once(
        self, request: HttpRequest, row: Any, *, title: str, secret: str, advice: str
    ) -> HttpResponse:
        """In the reply itself: a message would travel in a cookie, or be stored in the session."""
        back = list_url(self.model) if row is None else page_url(self.model, row.pk)
        context = {"title": title, "secret": secret, "advice": advice, "back": back}
        return self.page(request, "backoffice/secret.html", row, **context)

    def find(self, request: HttpRequest, object_id: str) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (row := self.get_object(request, object_id)) is None:
            raise Http404
        return row

    def operations(self) -> dict[str, Operation]:
        methods = {name: value for kind in type(self).mro() for name, value in vars(kind).items()}
        return {name: m.operation for name, m in methods.items() if hasattr(m, "operation")}


def done(request: HttpRequest, message: str, url: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(url)
