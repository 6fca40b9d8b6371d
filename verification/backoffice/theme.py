"""The admin theme's settings. The settings file imports this, so it must not import models."""

from typing import Any

from django.templatetags.static import static

_GREENS = {
    "50": "#ecfdf5",
    "100": "#d1fae5",
    "200": "#a7f3d0",
    "300": "#6ee7b7",
    "400": "#34d399",
    "500": "#10b981",
    "600": "#047857",
    "700": "#065f46",
    "800": "#064e3b",
    "900": "#053d2f",
    "950": "#022c22",
}

UNFOLD: dict[str, Any] = {
    "SITE_TITLE": "Fairhouse",
    "SITE_HEADER": "Fairhouse",
    "SITE_SUBHEADER": "Back office",
    "SITE_SYMBOL": "casino",
    "SITE_FAVICONS": [{"rel": "icon", "href": lambda _: static("backoffice/icon.svg")}],
    "COLORS": {"primary": _GREENS},
    "STYLES": [lambda _: static("backoffice/office.css")],
    "SCRIPTS": [lambda _: static("backoffice/forms.js")],
    "SHOW_HISTORY": False,
    "SIDEBAR": {"navigation": "verification.backoffice.navigation.sidebar"},
    "DASHBOARD_CALLBACK": "verification.backoffice.dashboard.add_dashboard",
}
