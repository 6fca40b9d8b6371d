"""`./run` where Python has no fcntl, as on Windows."""

import subprocess
import sys

import pytest

from benchmarks.installation import FAIRHOUSE, ROOT, Installation
from tests.worked_values import VECTORS

RUN = [sys.executable, ROOT / "run"]


@pytest.fixture
def without_fcntl(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['fcntl'] = None")
    environment = Installation(tmp_path, PYTHONPATH=f"{tmp_path}:{ROOT}").environment
    return lambda *command: subprocess.run(command, env=environment, capture_output=True, text=True)


def test_the_offline_commands_work(without_fcntl):
    assert without_fcntl(*RUN, "verify", VECTORS / "archive.json").returncode == 0
    priced = without_fcntl(*FAIRHOUSE, "odds", VECTORS / "bonus/ten-free-spins.json")
    assert "24.5" in priced.stdout


@pytest.mark.parametrize(
    "command", [RUN, [*FAIRHOUSE, "serve"], [sys.executable, ROOT / "manage.py", "migrate"]]
)
def test_the_others_say_what_they_need(without_fcntl, command):
    done = without_fcntl(*command)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "needs Linux" in line) == (1, True)
