"""`./run lint`: every static check that CI makes."""

import subprocess
import sys
from pathlib import Path

_TOOLS = Path(sys.executable).parent
CHECKS: tuple[list[str | Path], ...] = (
    [_TOOLS / "ruff", "check"],
    [_TOOLS / "ruff", "format", "--check"],
    [_TOOLS / "mypy"],
    [_TOOLS / "lint-imports"],
    [sys.executable, "manage.py", "makemigrations", "--check", "--dry-run"],
)

if __name__ == "__main__":
    failed = [" ".join(map(str, check)) for check in CHECKS if subprocess.call(check)]
    sys.exit("Failed: " + "; ".join(failed) if failed else 0)
