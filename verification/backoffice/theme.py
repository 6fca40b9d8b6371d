"""The admin theme's settings. The settings file imports this, so it must not import models."""

from typing import Any

UNFOLD: dict[str, Any] = {"SITE_TITLE": "Fairhouse", "SITE_HEADER": "Fairhouse"}
