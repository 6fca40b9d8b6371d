"""A passport laid out as titled tables of text, for a terminal or a page to draw."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

from games.bonus.engine.format import PayRow, StateRow, Symbol
from games.bonus.engine.parsing import KINDS
from games.bonus.engine.passport import Frequency, Intervals, Passport, Threshold
from games.bonus.engine.wording import between, number, one_in, percent, times

_ROWS_SHOWN = 60
_INTERVAL = "95% interval"
_COLUMN_ORDER = [*PayRow.model_fields, *StateRow.model_fields, *Symbol.model_fields, "then"]


class Section(NamedTuple):
    key: str
    title: str
    rows: Sequence[Sequence[str]]
    # Without headings, each row is a label and its value.
    headings: Sequence[str] = ()
    remark: str = ""


def kind_name(passport: Passport) -> str:
    of_bonuses = "observed" in passport and passport["observed"]["of"] == "bonuses"
    return "Observed bonuses" if of_bonuses else KINDS[passport["kind"]]


def method_name(passport: Passport) -> str:
    if passport["method"] == "exact":
        method = "Exact"
    else:
        simulation = passport["simulation"]
        method = f"Simulated, {simulation['runs']:,} runs, seed {simulation['seed']}"
    if observed := passport.get("observed"):
        estimate = f"Estimated from {observed['rows']:,} logged {observed['of']}"
        return estimate if method == "Exact" else f"{estimate}. {method}"
    return method


def headlines(passport: Passport) -> list[tuple[str, str]]:
    buy, target = passport.get("buy"), passport["target"]
    return [
        ("Expected win", times(passport["ev"])),
        ("Typical win", times(passport["quantiles"]["50"])),
        ("Variance", passport["variance_class"].capitalize()),
        ("RTP of the buy", percent(buy["rtp"]))
        if buy
        else (f"Price for {percent(target['rtp'])} RTP", times(target["price"])),
    ]


def sections(passport: Passport) -> Iterator[Section]:
    spread: Intervals | None = passport.get("observed")
    if not spread and passport["method"] == "monte_carlo":
        spread = passport["simulation"]
    yield Section("figures", "Key figures", list(_key_figures(passport, spread)))
    yield _buy(passport)
    yield _quantiles(passport, spread)
    yield _thresholds(passport, spread)
    if game := passport.get("game"):
        rows = [("Trigger chance", chance_text(game["trigger_chance"]))]
        rows.append(("RTP from the bonus", percent(game["bonus_rtp"])))
        if "total_rtp" in game:
            rows.append(("RTP from the base game", percent(game["base_rtp"])))
            rows.append(("Total RTP", percent(game["total_rtp"])))
            rows.append(("The bonus's share of it", percent(game["bonus_share"])))
        yield Section("game", "In the whole game", rows)
    if "agrees" in passport.get("simulation", ()):
        yield _cross_check(passport)
    if observed := passport.get("observed"):
        mean = (
            f"The mean of the {observed['rows']:,} {observed['of']} is {times(observed['mean'])}."
        )
        yield _frequencies("buckets", "The log, by size of win", observed["buckets"], mean)
        yield _frequencies("frequencies", "Its commonest wins", observed["frequencies"], "")


def rule_sections(passport: Passport) -> Iterator[Section]:
    """The parameters: what was priced. A log's table is shown among the figures instead."""
    for section in _rules(passport["parameters"], ""):
        if section.rows and not (section.headings and "observed" in passport):
            yield section


def chance_text(chance: float) -> str:
    """A percentage, with its odds in a bracket that never breaks over two lines."""
    odds = one_in(chance).replace(" ", "\N{NO-BREAK SPACE}")
    return f"{percent(chance)} ({odds})" if 0 < chance < 0.5 else percent(chance)


def _key_figures(passport: Passport, spread: Intervals | None) -> Iterator[tuple[str, str]]:
    yield "Expected win (EV)", times(passport["ev"])
    if spread:
        yield f"Its {_INTERVAL}", between(spread["ev_interval"], times)
    yield "Standard deviation", times(passport["sd"])
    yield "Variance class", passport["variance_class"]
    yield "Pays nothing", chance_text(passport["p_zero"])
    yield "Pays less than the stake", chance_text(passport["p_below_stake"])
    yield "Share of the EV in the top 1%", percent(passport["top_percent_share"])
    if cap := passport.get("cap"):
        yield f"Reaches the cap of {times(cap['at'])}", chance_text(cap["chance"])
    if "expected_spins" in passport:
        yield "Expected spins", number(passport["expected_spins"])
    if "p_hit" in passport:
        label = f"Some spin pays {times(passport['hit'])} or more, before its multiplier"
        yield label, chance_text(passport["p_hit"])
    if "expected_respins" in passport:
        yield "Chance per empty cell and respin", percent(passport["cell_chance"])
        yield "Expected respins", number(passport["expected_respins"])
        yield "Expected symbols, start coins included", number(passport["expected_symbols"])
        yield "Fills the grid", chance_text(passport["full_grid_chance"])


def _buy(passport: Passport) -> Section:
    target = passport["target"]
    rows = [(f"Price for an RTP of {percent(target['rtp'])}", times(target["price"]))]
    if not (buy := passport.get("buy")):
        return Section("buy", "Feature buy", rows, remark="Give a buy price to get a verdict.")
    spread = buy.get("rtp_interval")
    rows += [
        ("Price", times(buy["price"])),
        ("EV less the price", f"{number(buy['ev_net'])} stakes"),
        ("RTP", percent(buy["rtp"])),
        *([(f"The RTP's {_INTERVAL}", between(spread, percent))] if spread else []),
        ("Pays more than the price", chance_text(buy["p_profit"])),
        ("Pays less than a tenth of it", chance_text(buy["p_below_tenth"])),
        ("Standard deviation over price", number(buy["sd_over_price"], 3)),
    ]
    return Section("buy", "Feature buy", rows, remark=buy["conclusion"])


def _quantiles(passport: Passport, spread: Intervals | None) -> Section:
    rows = [[f"{name}%", times(win)] for name, win in passport["quantiles"].items()]
    headings = ["Share of bonuses", "Pays at most"]
    if spread:
        headings.append(_INTERVAL)
        for row, interval in zip(rows, spread["quantile_intervals"].values(), strict=True):
            row.append(between(interval, times))
    return Section("quantiles", "Quantiles", rows, headings)


def _thresholds(passport: Passport, spread: Intervals | None) -> Section:
    def cells(threshold: Threshold) -> list[str]:
        chance, dry = threshold["chance"], threshold["dry_spell"]
        waits = [number(dry["median"]), number(dry["p90"])] if dry else ["–", "–"]
        how_often = "not seen" if spread and not chance else one_in(chance)
        return [times(threshold["at"]), percent(chance), how_often, *waits]

    rows = [cells(threshold) for threshold in passport["thresholds"]]
    headings = ["At least", "Chance", "How often", "Typical wait", "Long wait"]
    if spread:
        headings.insert(2, _INTERVAL)
        for row, interval in zip(rows, spread["p_at_least_intervals"].values(), strict=True):
            row.insert(2, between(interval, percent))
    remark = (
        "A wait is the dry spell, counted in bonuses: half of all players see the win within the "
        "typical wait, and 9 in 10 within the long one."
    )
    return Section("thresholds", "Big wins and dry spells", rows, headings, remark)


def _cross_check(passport: Passport) -> Section:
    run = passport["simulation"]
    rows = [("EV", times(passport["ev"]), times(run["ev"]), between(run["ev_interval"], times))]
    for name, win in passport["quantiles"].items():
        interval = between(run["quantile_intervals"][name], times)
        rows.append((f"{name}% pay at most", times(win), times(run["quantiles"][name]), interval))
    for name, chance in passport["p_at_least"].items():
        interval = between(run["p_at_least_intervals"][name], percent)
        simulated = percent(run["p_at_least"][name])
        rows.append((f"At least ×{name}", percent(chance), simulated, interval))
    verdict = "agrees" if run["agrees"] else "does not agree"
    remark = (
        f"The simulation {verdict} with the exact solution "
        f"({run['runs']:,} runs, seed {run['seed']})."
    )
    low, high = run["ev_interval"]
    if run["agrees"] and not low <= passport["ev"] <= high:
        remark += (
            " The exact EV lies outside the simulation's 95% interval. Luck does that to 1 run in "
            "20, and to more when rare wins carry the mean, so agreement is judged on the whole "
            "distribution, by a test that luck fails once in 1,000."
        )
    headings = ("Figure", "Exact", "Simulated", _INTERVAL)
    return Section("simulation", "Checked by simulation", rows, headings, remark)


def _frequencies(key: str, title: str, lines: list[Frequency], remark: str) -> Section:
    rows = [
        (
            line["label"],
            f"{line['count']:,}",
            percent(line["share"]),
            between(line["interval"], percent),
        )
        for line in lines
    ]
    return Section(key, title, rows, ("Win", "Seen", "Share", _INTERVAL), remark)


def _rules(bonus: dict[str, Any], prefix: str) -> Iterator[Section]:
    tables = {name: bonus[name] for name in ("table", "symbols", "segments") if name in bonus}
    settings = {
        name: value
        for name, value in bonus.items()
        if name not in (*tables, "states", "retrigger", "name", "kind")
    }
    settings |= {f"retrigger {name}": value for name, value in bonus.get("retrigger", {}).items()}
    rows = [(_label(name), _value(value)) for name, value in settings.items()]
    yield Section("rules", f"{prefix}Settings", rows)

    titled = {_label(name): rows for name, rows in tables.items()}
    titled |= {f"State “{name}”": rows for name, rows in bonus.get("states", {}).items()}
    for title, table in titled.items():
        shown = table[:_ROWS_SHOWN]
        columns = sorted({name for row in shown for name in row}, key=_COLUMN_ORDER.index)
        cells = [[_value(row.get(name, "")) for name in columns] for row in shown]
        more = f"And {len(table) - len(shown):,} more rows." if table[_ROWS_SHOWN:] else ""
        yield Section("rules", prefix + title, cells, [_label(name) for name in columns], more)
        for place, row in enumerate(shown, 1):
            if "then" in row:
                yield from _rules(row["then"], f"{prefix}{row.get('label') or f'Row {place}'} › ")


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize().replace("rtp", "RTP")


def _value(value: object) -> str:
    if isinstance(value, dict):
        return KINDS[cast(str, value["kind"])]
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
