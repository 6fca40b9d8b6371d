"""One catalogue for pages, refusals and scripts alike, where Django would make two."""

import subprocess
from contextlib import chdir
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.core.management.commands import makemessages

# The admin, the odds lab and finance's files stay English.
_IGNORED = [".*", "tests", "benchmarks", "docs", "bonus", "admin", "backoffice", "reconciliation"]
_IN_SCRIPTS = ["--location=static/js/*.js", "--location=static/js/*/*.js"]


class Command(makemessages.Command):
    help = "Brings each config/locale/*/LC_MESSAGES/django.po up to date, and compiles it."
    xgettext_options = ["--from-code=UTF-8", "--add-comments=Translators", "--keyword=Message"]
    msgmerge_options = [*makemessages.Command.msgmerge_options, "--no-fuzzy-matching"]

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.set_defaults(ignore_patterns=_IGNORED, add_location="file", no_obsolete=True)

    def handle(self, *args: Any, **options: Any) -> None:
        folder = Path(apps.get_app_config("config").path) / "locale"
        if not (folder.parents[1] / "static").is_dir():
            raise CommandError("Translating needs a checkout of the source.")
        settings.LOCALE_PATHS = [folder]
        with chdir(folder.parents[1]):
            super().handle(*args, **{**options, "all": not options["locale"]})
        for catalogue in folder.glob("*/LC_MESSAGES/django.po"):
            _run("msgfmt", "--check-format", "-o", catalogue.with_suffix(".mo"), catalogue)
            of_scripts = _run("msggrep", "--force-po", *_IN_SCRIPTS, catalogue)
            _run("msgfmt", "-o", catalogue.with_name("djangojs.mo"), "-", given=of_scripts)

    def build_potfiles(self) -> list[str]:
        template, *_ = super().build_potfiles()
        scripts = sorted(Path("static/js").rglob("*.js"))
        _run("xgettext", *self.xgettext_options, "--join-existing", "-o", template, *scripts)
        return [template]


def _run(*command: str | Path, given: bytes = b"") -> bytes:
    done = subprocess.run(command, input=given, capture_output=True)
    if done.returncode:
        raise CommandError(done.stderr.decode())
    return done.stdout
