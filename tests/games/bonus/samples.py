"""Bonuses and files that several test modules use."""

import io
import json
from fractions import Fraction
from pathlib import Path

import openpyxl

from games.bonus.engine.parsing import parse_bonus
from games.bonus.engine.pricing import price
from games.bonus.engine.question import ask
from games.bonus.sheets.choices import Choices
from games.bonus.sheets.tables import read_table
from tests.worked_values import VECTORS

TABLES = Path(__file__).parent / "sheets" / "tables"
PASSPORTS = json.loads((VECTORS / "bonus-passports.json").read_text())

# The table of ten-free-spins.json: a spin is worth 1.225.
PAY_TABLE = "chance,pays\n0.6,0\n0.25,0.5\n0.1,2\n0.04,10\n0.01,50\n"
# 2,000 spins with exactly those frequencies.
LOGGED_WINS = [0] * 1200 + [0.5] * 500 + [2] * 200 + [10] * 80 + [50] * 20
SPIN_LOG = "win\n" + "".join(f"{win}\n" for win in LOGGED_WINS)
TWO_VERSIONS = "version,win\n" + "".join(f"old,{win}\nnew,{win * 2}\n" for win in LOGGED_WINS)


def vector(name):
    return json.loads((VECTORS / "bonus" / name).read_text(encoding="utf-8"))


def passport_of(document, **options):
    return price(parse_bonus(document), ask(**options)).passport


def read(data, fields=None, **choices):
    return read_table(data, fields or {"kind": "wheel"}, Choices(**choices), {})


def wheel(*rows, **settings):
    segments = [{"chance": chance, "pays": pays} for chance, pays in rows]
    return {"kind": "wheel", "segments": segments, **settings}


def coin_flips(spins, chance="1/2", **settings):
    table = [{"chance": chance, "pays": 1}, {"chance": str(1 - Fraction(chance))}]
    return {"kind": "free_spins", "spins": spins, "table": table, **settings}


def too_large_to_solve():
    """Collectors double the total, so without a cap it spreads over billions of steps."""
    symbols = [{"weight": 5, "pays": 0.01}, {"weight": 5, "pays": 1}, {"weight": 1, "pays": 977}]
    return {
        "kind": "hold_and_spin",
        "cells": 30,
        "start_coins": 6,
        "respins": 3,
        "cell_chance": 0.02,
        "symbols": [*symbols, {"weight": 1, "special": "collector"}],
    }


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()
