"""The browser's verifier as one HTML file that needs no server, and can reach none."""

import base64
import hashlib
import re
from pathlib import Path, PurePosixPath
from posixpath import normpath

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

_ENTRY = "js/verifier/page.js"
_SHEETS = ("css/tokens.css", "css/elements.css", "css/components.css")
_IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def offline_page() -> str:
    script = "\n".join(_modules(_ENTRY, {}).values())
    style = "\n".join(map(_read, _SHEETS))
    policy = f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}"
    context = {"script": script, "style": style, "policy": f"{policy}; form-action 'none'"}
    return render_to_string("verify/offline.html", context)


def _modules(name: str, found: dict[str, str]) -> dict[str, str]:
    """Each module once, after those it imports. They end up in one scope, so no names may clash."""
    source = _read(name)
    for relative in _IMPORT.findall(source):
        if (imported := normpath(PurePosixPath(name).parent / relative)) not in found:
            _modules(imported, found)
    found[name] = _EXPORT.sub("", _IMPORT.sub("", source))
    return found


def _read(name: str) -> str:
    return Path(str(finders.find(name))).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
