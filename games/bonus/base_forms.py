"""What the lab's forms share. The engine checks, and its refusals go beside the fields."""

import json
from collections.abc import Mapping
from typing import Any, ClassVar

from django import forms

from games.bonus import fields
from games.bonus.engine.parsing import Mistakes, Source, parse_bonus
from games.bonus.engine.question import BadOption, Question, ask
from games.bonus.sheets.files import file_text, is_long_to_read
from games.bonus.sheets.sources import bonus_table, table_source
from games.bonus.sheets.tables import MixedVersions, Table, read_table
from games.core.refusals import Refusal

OPTIONS = ("at", "hit", "target_rtp", "simulate", "seed")
_EVERY_BONUS = ("name", "buy_price", "max_win", "trigger_chance", "base_rtp")
_RETRIGGER = "retrigger_"
_LONGEST_TEXT_KEPT = 2**20


class LabForm(forms.Form):
    """Once valid, it has a `source` and a `question`, and `entries` that stand without the file."""

    slug: ClassVar[str]
    title: ClassVar[str]
    lead: ClassVar[str]
    # Each group's legend and fields. The groups after `open_groups` start folded.
    groups: ClassVar[dict[str, tuple[str, ...]]]
    open_groups: ClassVar[int] = 1

    source: Source
    question: Question

    at = fields.short("Other wins to ask about", "Beside 10, 25, 50 and 100.", "30, 500")
    target_rtp = fields.short("Target RTP", "The passport gives its buy price.", "96%")
    simulate = fields.short("Also simulate", "Up to 10 million bonuses.", "1000000")
    seed = fields.short("Seed", "The same seed gives the same figures.", "0")

    def __init__(self, entries: Mapping[str, Any] | None = None, upload: bytes | None = None):
        names = [name for name in self.base_fields if name != "file"]
        self.entries = {} if entries is None else {name: entries.get(name, "") for name in names}
        super().__init__(self.entries or None)
        self.upload = upload
        self.notes: list[str] = []
        self._refusal = ""

    def clean(self) -> None:
        if self._refusal:
            raise forms.ValidationError(self._refusal)
        options = {name: self.cleaned_data.get(name, "") for name in OPTIONS}
        try:
            self.question = ask(**options)
        except BadOption as bad:
            self.add_error(bad.name, _sentence(bad.said))
        try:
            if self.upload is not None or self.cleaned_data.get("text"):
                self.source = self.read()
            elif "text" not in self.errors:
                self.add_error("text", "Choose a file, or paste into this box.")
        except Refusal as refusal:
            self.show(refusal)

    def read(self) -> Source:
        raise NotImplementedError

    def is_long_to_read(self) -> bool:
        return False

    def show(self, refusal: Refusal) -> None:
        self.add_error("text" if self.upload is None else "file", refusal.detail)

    def refuse(self, detail: str) -> None:
        """Shows a refusal that came from outside the form, without reading a long file for it."""
        self._refusal = detail
        self.full_clean()

    def keep_as_text(self, text: str) -> None:
        """A browser forgets the chosen file, so what it held goes into the box."""
        self.entries["text"] = text
        self.upload = None

    def first_error_id(self) -> str:
        return self[next(iter(self.errors))].id_for_label

    def fieldsets(self) -> list[dict[str, Any]]:
        def is_in_use(name: str) -> bool:
            return bool(self[name].errors or self[name].value())

        return [
            {
                "legend": legend,
                "fields": [self[name] for name in names],
                "folds": place >= self.open_groups,
                "in_use": any(map(is_in_use, names)),
            }
            for place, (legend, names) in enumerate(self.groups.items())
        ]


class JsonForm(LabForm):
    slug, title = "json", "JSON"
    lead = "Any bonus as a file, nested wheels and trails included."
    groups = {"More figures": OPTIONS}
    open_groups = 0

    file = fields.upload("A bonus file", ".json,application/json")
    text = fields.box(
        "Or write it here",
        "A wheel's segment may go on to any other bonus with “then”, as the prize wheel shows.",
        '{"kind": "wheel", "segments": [{"chance": "1/4", "pays": 10}, {"chance": "3/4"}]}',
        rows=18,
    )
    hit = fields.hit()

    @classmethod
    def entries_for(cls, bonus: dict[str, Any]) -> dict[str, str]:
        return {"text": json.dumps(bonus, indent=2, ensure_ascii=False)}

    def read(self) -> Source:
        text = self.cleaned_data.get("text", "") if self.upload is None else file_text(self.upload)
        if len(text) <= _LONGEST_TEXT_KEPT:
            self.keep_as_text(text)
        return Source(parse_bonus(text))


class TableForm(LabForm):
    kind: ClassVar[str]
    settings: ClassVar[tuple[str, ...]] = ()

    file = fields.upload("A spreadsheet", ".xlsx,.csv,.tsv,.txt")
    version = forms.CharField(label="Game version", required=False, widget=forms.HiddenInput)
    sheet = fields.short("Sheet", "Only if several sheets of the file hold a table.")
    name = fields.short("Name", "The passport's title.")
    buy_price = fields.short("Buy price", "In stakes, for a verdict on the buy.")
    max_win = fields.short("Win cap", "In stakes.")
    trigger_chance = fields.short("Trigger chance", "Per base game spin, such as 1/200.")
    base_rtp = fields.short("Base game RTP", "Without the bonus, such as 65%.")

    @classmethod
    def entries_for(cls, bonus: dict[str, Any]) -> dict[str, str]:
        flat = bonus | {_RETRIGGER + name: v for name, v in bonus.get("retrigger", {}).items()}
        entries = {
            name: ", ".join(map(str, value)) if isinstance(value, list) else str(value)
            for name, value in flat.items()
            if name in cls.base_fields
        }
        return entries | {"text": bonus_table(bonus).as_text()}

    def read(self) -> Source:
        typed = self.cleaned_data
        data = typed.get("text", "") if self.upload is None else self.upload
        table = read_table(data, typed.get("sheet"))
        self.notes = table.notes
        if self.upload is not None or table.is_log:
            self.keep_as_text(table.as_text())
        return table_source(table, self.kind, self._settings(), self._version(table))

    def is_long_to_read(self) -> bool:
        pasted = self.entries["text"].encode(errors="replace")
        return is_long_to_read(pasted if self.upload is None else self.upload)

    def show(self, refusal: Refusal) -> None:
        if isinstance(refusal, MixedVersions):
            self.add_error("version", refusal.detail)
        elif isinstance(refusal, Mistakes):
            for path, said in refusal.mistakes:
                name = "_".join(map(str, path[1:]))
                if name in self.fields:
                    self.add_error(name, _sentence(said))
                elif name in ("", "retrigger"):
                    self.add_error(None, _sentence(said.replace("_", " ")))
                else:
                    self.add_error("text", Mistakes([(path, said)]).detail)
        else:
            super().show(refusal)

    def refuse(self, detail: str) -> None:
        # A table too long to read here cannot offer its versions as a list, so one is typed.
        if self.entries["text"].startswith("version,"):
            self.fields["version"].widget = forms.TextInput()
        super().refuse(detail)

    def _settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = {}
        for name in (*_EVERY_BONUS, *self.settings):
            if value := self.cleaned_data.get(name):
                if name.startswith(_RETRIGGER):
                    settings.setdefault("retrigger", {})[name.removeprefix(_RETRIGGER)] = value
                else:
                    settings[name] = value
        return settings

    def _version(self, table: Table) -> str | None:
        if len(table.versions) == 1:
            return None
        choices = [(name, f"{name} ({size:,} rows)") for name, size in table.sizes().items()]
        self.fields["version"].widget = forms.Select(choices=[("", "Choose one"), *choices])
        return self.cleaned_data.get("version")


def _sentence(said: str) -> str:
    return f"{said[0].upper()}{said[1:]}."
