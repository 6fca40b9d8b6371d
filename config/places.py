"""Where things are, in a checkout and when installed."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_BUNDLED = _PACKAGE / "bundled"

# A wheel carries the templates and static files inside this package.
CHECKOUT = None if _BUNDLED.is_dir() else _PACKAGE.parent
ASSETS = CHECKOUT or _BUNDLED


def default_data_dir() -> Path:
    if CHECKOUT:
        return CHECKOUT / ".data"
    from platformdirs import user_data_path

    return user_data_path("fairhouse")
