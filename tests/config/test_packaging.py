import json
import re
import subprocess
import sys

import pytest

from benchmarks.client import Client
from benchmarks.installation import ROOT, Installation, WebServer
from tests.books import SPINS, bet
from tests.worked_values import VECTORS


def wheel(pip, folder):
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def repository(pip, folder):
    return f"git+{ROOT.as_uri()}"


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """It holds nothing but what installing the project has brought."""
    folder = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    return folder


@pytest.fixture
def pip(venv):
    command = [venv / "bin/pip", "--quiet", "--disable-pip-version-check"]
    yield command
    subprocess.run([*command, "uninstall", "--yes", "fairhouse"], check=True)


@pytest.mark.packaging
@pytest.mark.parametrize("source", [wheel, repository])
def test_a_clean_install_serves_styled_pages_takes_a_bet_verifies_and_prices(
    venv, pip, tmp_path, source
):
    install = [*pip, "install", "--no-compile", "--constraint", ROOT / "requirements.txt"]
    subprocess.run([*install, source(pip, tmp_path)], check=True)
    fairhouse = str(venv / "bin/fairhouse")
    environment = Installation(tmp_path, XDG_DATA_HOME=str(tmp_path / "share")).environment
    del environment["PYTHONPATH"], environment["FAIRHOUSE_DATA_DIR"]

    def output(*arguments):
        command = [fairhouse, *arguments, "--json"]
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment))

    assert output("verify", VECTORS / "archive.json")["verified"]
    assert output("odds", VECTORS / "bonus/ten-free-spins.json")["ev"] == pytest.approx(24.5)
    with WebServer([fairhouse], tmp_path, environment) as server:
        client = Client(server.port)
        for path in ("/", "/verify/", "/odds/", "/admin/login/", "/api/v1/docs/"):
            page = client.get(path)
            assets = re.findall(r'"(/static/[^"#]+)', page.body.decode())
            assert any(".css" in asset for asset in assets)
            assert {page.status, *(client.get(asset).status for asset in assets)} == {200}
        client.sign_up("newcomer")
        assert client.post(SPINS, bet()).status == 201
    if sys.platform == "linux":
        assert (tmp_path / "share/fairhouse/fairhouse.sqlite3").exists()
