"""A throw-away Fairhouse, run through its real command."""

import http.client
import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from benchmarks.servers import Process, free_port

ROOT = Path(__file__).resolve().parent.parent
FAIRHOUSE = [sys.executable, "-m", "config.command"]
_OUR_SETTINGS = ("FAIRHOUSE_", "DATABASE_URL", "CELERY_", "DJANGO_")


class Installation:
    """Keeps its data in `folder`. Keyword arguments are environment variables."""

    def __init__(self, folder: Path, **variables: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.data_dir = folder / "data"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_OUR_SETTINGS)}
        self.environment = {
            **inherited,
            "PYTHONPATH": str(ROOT),
            "FAIRHOUSE_DATA_DIR": str(self.data_dir),
            **variables,
        }

    def run(
        self, *arguments: str | Path, check: bool = True, seconds: float = 300
    ) -> subprocess.CompletedProcess[str]:
        """Runs `fairhouse ARGUMENTS` to its end."""
        done = subprocess.run(
            [*FAIRHOUSE, *arguments],
            env=self.environment,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=seconds,
        )
        if check and done.returncode:
            raise RuntimeError(f"{arguments} gave {done.returncode}:\n{done.stdout}{done.stderr}")
        return done

    def module(self, name: str, *arguments: object) -> str:
        """Runs `python -m NAME ARGUMENTS` on this installation, and returns what it prints."""
        command = [sys.executable, "-m", name, *map(str, arguments)]
        return subprocess.check_output(command, env=self.environment, text=True)

    def web(self, *options: str) -> "WebServer":
        return self.everything("--only=web", *options)

    def everything(self, *options: str) -> "WebServer":
        """`fairhouse serve`, to be started by `with`."""
        return WebServer([*FAIRHOUSE, "serve", *options], self.folder, self.environment)

    def background(self, name: str, *options: str) -> Process:
        """The `worker`, the `odds` worker or `beat`, to be started by `with`."""
        command = [*FAIRHOUSE, "serve", f"--only={name}", *options]
        log = self.folder / f"{name}.log"
        return Process(command, log=log, environment=self.environment, cwd=self.folder)


class WebServer(Process):
    def __init__(self, command: list[str], folder: Path, environment: Mapping[str, str]) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        log = folder / f"web-{self.port}.log"
        command = [*command, f"--port={self.port}"]
        super().__init__(command, log=log, environment=environment, cwd=folder)

    def is_ready(self) -> bool:
        try:
            with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=5)) as probe:
                probe.request("GET", "/healthz")
                return probe.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
