"""`./run bench`: each measurement beside its baseline from the same run."""

import argparse
import os
import platform
import sys
from importlib import import_module

from benchmarks.report import Row
from benchmarks.servers import ServerMissing

SUITES = ("spins", "reconciliation", "exports", "back_office", "odds")
_VERDICTS = {True: " - met", False: " - MISSED", None: ""}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)} (default: all)")
    parser.add_argument("--quick", action="store_true", help="small sizes, for a rough look")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"there is no suite {', '.join(sorted(unknown))}")

    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    all_met = True
    for suite in options.suites or SUITES:
        print(f"\n== {suite}", flush=True)
        try:
            rows: list[Row] = import_module(f"benchmarks.{suite}").run(quick=options.quick)
        except ServerMissing as missing:
            print(f"Not run: {missing}.")
            all_met = False
            continue
        for row in rows:
            _show(row)
            all_met = all_met and row.met is not False
    return 0 if all_met else 1


def _show(row: Row) -> None:
    print(row.work)
    target = row.target + _VERDICTS[row.met]
    lines = {
        "measured": row.measured,
        "baseline": row.baseline,
        "ratio": row.ratio,
        "target": target,
    }
    for label, text in lines.items():
        if text:
            print(f"    {label:9}{text}", flush=True)


if __name__ == "__main__":
    sys.exit(main())
