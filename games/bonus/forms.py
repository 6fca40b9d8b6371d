"""A form for each mechanic. The engine does the checking, and its refusals go beside the fields."""

import json
from typing import Any, ClassVar

from django import forms

from games.bonus import fields
from games.bonus.engine.files.sheets import file_text
from games.bonus.engine.files.sources import bonus_table, table_source
from games.bonus.engine.files.tables import MixedVersions, Table, read_table
from games.bonus.engine.numbers import number_list
from games.bonus.engine.parsing import Mistakes, Source, parse_bonus
from games.bonus.engine.question import BadOption, Question, ask
from games.core.refusals import Refusal

_OPTIONS = ("at", "hit", "target_rtp", "simulate", "seed")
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

    def __init__(self, entries: dict[str, str] | None = None, upload: bytes | None = None) -> None:
        self.entries = {name: entries.get(name, "") for name in self.base_fields} if entries else {}
        self.entries.pop("file", None)
        super().__init__(self.entries or None, label_suffix="")
        self.upload = upload
        self.notes: list[str] = []
        self._refusal = ""

    def clean(self) -> None:
        if self._refusal:
            raise forms.ValidationError(self._refusal)
        options = {name: self.cleaned_data.get(name, "") for name in _OPTIONS}
        try:
            self.question = ask(at=number_list(options.pop("at")), **options)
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
    groups = {"More figures": _OPTIONS}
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

    def show(self, refusal: Refusal) -> None:
        if isinstance(refusal, MixedVersions):
            self.add_error("version", "The rows are of several game versions. Choose one.")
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

    def _settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = {}
        for name in (*_EVERY_BONUS, *self.settings):
            if value := self.cleaned_data.get(name):
                if name.startswith(_RETRIGGER):
                    settings.setdefault("retrigger", {})[name.removeprefix(_RETRIGGER)] = value
                else:
                    settings[name] = number_list(value) if name == "multiplier" else value
        return settings

    def _version(self, table: Table) -> str | None:
        if len(table.versions) == 1:
            return None
        choices = [(name, f"{name} ({size:,} rows)") for name, size in table.sizes().items()]
        self.fields["version"].widget = forms.Select(choices=[("", "Choose one"), *choices])
        return self.cleaned_data.get("version")


def _groups(
    *rules: str, hit: bool = False, **folded: tuple[str, ...]
) -> dict[str, tuple[str, ...]]:
    return {
        "The bonus": (*rules, "buy_price", "max_win", "name"),
        **folded,
        "The whole game": ("trigger_chance", "base_rtp"),
        "More figures and options": (*(name for name in _OPTIONS if hit or name != "hit"), "sheet"),
    }


class FreeSpinsForm(TableForm):
    slug, title, kind = "free-spins", "Free spins", "free_spins"
    lead = "Give one spin's pay table, or a log of 2,000 or more spins that you have watched."
    _retrigger = ("retrigger_chance", "retrigger_spins", "retrigger_max_spins")
    settings = ("spins", "multiplier", *_retrigger)
    groups = _groups("spins", "multiplier", hit=True, Retriggers=_retrigger)

    text = fields.table(
        "A pay table has a “pays” column, in multiples of the stake, and a “chance” or “weight” "
        "column. A log has a “win” column, and a “stake” column if its wins are money.",
        "chance, pays\n60%, 0\n25%, 0.5\n10%, 2\n4%, 10\n1%, 50",
    )
    spins = fields.short("Free spins", "Up to 1,000.", initial="10", required=True)
    multiplier = fields.short("Multiplier", "Or a ladder, such as 1, 2, 3. The last repeats.", "1")
    retrigger_chance = fields.short("Retrigger chance", "On each spin, such as 1/40.")
    retrigger_spins = fields.short("Spins added", "By each retrigger.")
    retrigger_max_spins = fields.short("Max spins", "In all, retriggers included.")
    hit = fields.hit()


class StickyForm(TableForm):
    slug, title, kind = "sticky", "Sticky wilds", "sticky"
    lead = "Spins that move between states, such as the number of wilds held or a ladder's rung."
    settings = ("spins", "max_spins", "start")
    groups = _groups(*settings)

    text = fields.table(
        "Each state has its own rows. A row may move to the “next” state and grant “add_spins”.",
        "state, chance, pays, next, add_spins\nno wild, 85%, 0.5\nno wild, 15%, 1, one wild, 1\n"
        "one wild, 100%, 3",
    )
    spins = fields.short("Spins", "At the start.", initial="8", required=True)
    max_spins = fields.short("Max spins", "In all. Needed if rows add spins.")
    start = fields.short("Start state", "The table's first, if empty.")


class HoldAndSpinForm(TableForm):
    slug, title, kind = "hold-and-spin", "Hold & Spin", "hold_and_spin"
    lead = "Coins stick to the grid, and every landing resets the respins."
    settings = (
        *("cells", "start_coins", "respins", "cell_chance", "respin_chance"),
        *("full_grid_pays", "max_cells"),
    )
    groups = _groups(*settings)

    text = fields.table(
        "One row for each symbol. A “special” one is a collector, a doubler, a booster (with "
        "“adds”) or an extender (with “adds_cells”).",
        "weight, pays, special, adds\n70, 1\n25, 5\n3, 0, collector\n2, 0, booster, 1",
    )
    cells = fields.short("Cells", "Up to 100.", initial="15", required=True)
    start_coins = fields.short(
        "Start coins", "On the grid at the start.", initial="6", required=True
    )
    respins = fields.short("Respins", "After each landing.", initial="3", required=True)
    cell_chance = fields.short("Cell chance", "Per empty cell and respin, such as 5%.")
    respin_chance = fields.short("Or respin chance", "Of any landing on the first respin.")
    full_grid_pays = fields.short("Full grid pays", "In stakes, on top of the coins.")
    max_cells = fields.short("Max cells", "Needed with extenders.")


class WheelForm(TableForm):
    slug, title, kind = "wheel", "Wheel", "wheel"
    lead = "One draw from a table of prizes. For segments that lead on to more, use JSON."
    groups = _groups()

    text = fields.table(
        "One row for each segment, with its “weight” or “chance” and what it “pays”.",
        "label, weight, pays\nMini, 10, 2\nMinor, 6, 5\nMajor, 2, 20\nGrand, 1, 100",
    )


class ResultsForm(TableForm):
    slug, title, kind = "results", "Logged bonuses", "wheel"
    lead = "No rules needed: a log of 100 or more whole bonus results gives an estimated passport."
    groups = _groups()

    text = fields.table(
        "One row for each bonus, with its “win”, and its “stake” if the wins are money.",
        "win, stake\n23.40, 1.00\n4.10, 0.50\n310.00, 2.00",
    )


FORMS: dict[str, type[JsonForm | TableForm]] = {
    form.slug: form
    for form in (FreeSpinsForm, StickyForm, HoldAndSpinForm, WheelForm, ResultsForm, JsonForm)
}


def _sentence(said: str) -> str:
    return f"{said[0].upper()}{said[1:]}."
