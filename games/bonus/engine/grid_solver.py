"""The exact distribution of a Hold & Spin round, followed one symbol at a time."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from games.bonus.engine.lattice import IMPOSSIBLE, NOTHING_YET, UNCAPPED, Lattice, Term, Wins
from games.bonus.engine.plan import GridPlan

_PER_FLOW = 2_000


class _State(NamedTuple):
    cells: int
    still_to_land: int
    doublings: int


class _Pause(NamedTuple):
    """What follows when a respin's symbols have all acted and the respins are reset."""

    ends: float
    lands: dict[int, float]
    respins: float


def solve_grid(plan: GridPlan, lattice: Lattice, ceiling: int) -> tuple[Wins, dict[str, float]]:
    pause = _fixed_grid(plan) if plan.max_cells == plan.cells else cache(partial(_pause, plan))

    def ceiling_before_doubling(state: _State) -> int:
        return ceiling if ceiling == UNCAPPED else -(-ceiling >> state.doublings)

    coins = NOTHING_YET
    for _ in range(plan.start_coins):
        coins = lattice.add([Term(coins, p, pays) for pays, p in plan.coins.items()], ceiling)

    playing = {_State(plan.cells, 0, 0): coins}
    finished, filled = IMPOSSIBLE, plan.start_coins
    respins = symbols = full_grids = 0.0
    lattice.begin()
    while playing:
        ending = []
        landing: dict[_State, list[Term]] = defaultdict(list)
        for state, wins in playing.items():
            if state.still_to_land:
                landing[state].append(Term(wins))
                continue
            empty, reached = state.cells - filled, float(wins.chances.sum())
            after = pause(empty)
            lattice.spend(_PER_FLOW * len(after.lands))
            respins += reached * after.respins
            symbols += reached * after.ends * filled
            full_grids += 0.0 if empty else reached
            prize = 0 if empty else plan.full_grid_pays
            ending.append(Term(wins, after.ends, prize, 2**state.doublings))
            for count, chance in after.lands.items():
                landing[state._replace(still_to_land=count)].append(Term(wins, chance))
        finished = lattice.add([Term(finished), *ending], ceiling)
        about_to_land = lattice.add_each(landing, ceiling_before_doubling)
        inflows = _land_one_symbol(plan, about_to_land, filled, lattice)
        playing = lattice.add_each(inflows, ceiling_before_doubling)
        filled += 1
        # States drop out as the grid fills, so count on a third of the symbols to come.
        lattice.finish_step(max(plan.max_cells - filled, 0) // 3)
    return finished, {
        "expected_respins": respins,
        "expected_symbols": symbols,
        "full_grid_chance": full_grids,
    }


def _land_one_symbol(
    plan: GridPlan, states: dict[_State, Wins], filled: int, lattice: Lattice
) -> dict[_State, list[Term]]:
    lattice.spend(_PER_FLOW * len(states) * len(plan.symbols))
    inflows: dict[_State, list[Term]] = defaultdict(list)
    for (cells, still_to_land, doublings), wins in states.items():
        for symbol, chance in plan.symbols.items():
            after = _State(
                min(cells + symbol.added_cells, plan.max_cells),
                still_to_land - 1,
                doublings + symbol.doublings,
            )
            added = symbol.boost * filled + symbol.pays
            inflows[after].append(Term(wins, chance, added, symbol.factor))
    return inflows


def _pause(plan: GridPlan, empty: int) -> _Pause:
    if not empty:
        return _Pause(ends=1.0, lands={}, respins=0.0)
    blank, *landings = plan.landing_chances(empty)
    tries = math.fsum(blank**misses for misses in range(plan.respins))
    lands = {count: tries * chance for count, chance in enumerate(landings, 1) if chance}
    return _Pause(ends=blank**plan.respins, lands=lands, respins=tries)


def _fixed_grid(plan: GridPlan) -> Callable[[int], _Pause]:
    """Without extenders, how many symbols land does not depend on which ones they are.

    So the same round can be told as "stop, or land exactly one more", which needs one state where
    the general way needs one for each number of symbols still to land.
    """
    empty_at_start = plan.cells - plan.start_coins
    pauses = [_pause(plan, empty) for empty in range(empty_at_start + 1)]
    pauses_at = [0.0] * empty_at_start + [1.0]
    for empty in range(empty_at_start, 0, -1):
        for count, chance in pauses[empty].lands.items():
            pauses_at[empty - count] += pauses_at[empty] * chance
    ends_at = [chance * pause.ends for chance, pause in zip(pauses_at, pauses, strict=True)]

    def one_at_a_time(empty: int) -> _Pause:
        goes_on = math.fsum(ends_at[:empty])
        reached = goes_on + ends_at[empty]
        return _Pause(
            ends=ends_at[empty] / reached,
            lands={1: goes_on / reached} if goes_on else {},
            respins=pauses_at[empty] * pauses[empty].respins / reached,
        )

    return one_at_a_time
