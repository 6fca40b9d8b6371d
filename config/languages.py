from pathlib import Path

from django.utils.translation import to_language


def languages_in(folder: Path) -> list[tuple[str, str]]:
    """English, and each language that has a compiled catalogue. Pages ask Django for its name."""
    catalogues = sorted(folder.glob("*/LC_MESSAGES/django.mo"))
    codes = ["en-gb", *(to_language(path.parts[-3]) for path in catalogues)]
    return [(code, code) for code in codes]
