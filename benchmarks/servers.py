"""Throw-away PostgreSQL, PgBouncer and Redis on loopback, for tests, benchmarks and the drill."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import psycopg

T = TypeVar("T")


class ServerMissing(Exception):
    """The server's program is not installed."""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def wait_for(
    condition: Callable[[], T | None], what: str, seconds: float = 60, pause: float = 0.1
) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} seconds for {what}.")
        time.sleep(pause)
    return result


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Process:
    """A program that logs to a file, in a process group of its own. Ends with its `with` block."""

    stop_signal = signal.SIGTERM

    def __init__(
        self,
        command: Sequence[str | Path],
        *,
        log: Path,
        environment: Mapping[str, str] | None = None,
        **popen_options: Any,
    ) -> None:
        self.command, self.log = command, log
        self._options = {"env": environment, **popen_options}
        self.process: subprocess.Popen[bytes]

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def is_ready(self) -> bool:
        return True

    def start(self) -> None:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._options,
            )
        wait_for(lambda: self.process.poll() is not None or self.is_ready(), str(self.command))
        if self.process.poll() is not None:
            raise RuntimeError(f"{self.command} ended at once:\n{self.output()[-3000:]}")

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def stop(self) -> None:
        self.process.send_signal(self.stop_signal)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(20)
        self.kill()

    def kill(self) -> None:
        """`kill -9` on it and on everything that it forked."""
        if self.process.poll() is None:
            # Stopped first, so that it cannot fork a child that is missing from the list.
            self.process.send_signal(signal.SIGSTOP)
            pids = [self.process.pid, *self.descendants()]
            _signal_all(pids, signal.SIGKILL)
            # PostgreSQL does not start again while one of them still holds its shared memory.
            wait_for(lambda: _have_ended(pids), "killed processes to end", pause=0.01)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    @contextmanager
    def stalled(self) -> Iterator[None]:
        """SIGSTOP on it and on everything that it forked: sockets stay open and nothing answers."""
        self.process.send_signal(signal.SIGSTOP)
        pids = [self.process.pid, *self.descendants()]
        try:
            _signal_all(pids, signal.SIGSTOP)
            yield
        finally:
            _signal_all(pids, signal.SIGCONT)

    def descendants(self) -> dict[int, str]:
        """Command lines by process id. PostgreSQL's children leave its process group."""
        listing = subprocess.check_output(["ps", "-Awwo", "pid=,ppid=,args="], text=True)
        rows = [line.split(None, 2) for line in listing.splitlines()]
        found: dict[int, str] = {}
        parents = {self.process.pid}
        while parents:
            children = {int(row[0]): row[-1] for row in rows if int(row[1]) in parents}
            found |= children
            parents = set(children)
        return found


def _signal_all(pids: list[int], number: signal.Signals) -> None:
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def _have_ended(pids: list[int]) -> bool:
    listing = ["ps", "-o", "stat=", "-p", ",".join(map(str, pids))]
    states = subprocess.run(listing, capture_output=True, text=True).stdout.split()
    return all(state.startswith("Z") for state in states)


def system_program(name: str, package: str) -> str:
    if program := shutil.which(name) or shutil.which(f"/usr/sbin/{name}"):
        return program
    raise ServerMissing(f"{name} is not installed (on Debian: apt install {package})")


def postgres_program(name: str) -> Path:
    # Debian keeps the server's programs off the PATH.
    places = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    initdb = places[0] if places else shutil.which("initdb")
    if not initdb:
        raise ServerMissing("PostgreSQL is not installed (on Debian: apt install postgresql)")
    return Path(initdb).resolve().with_name(name)


class Postgres(Process):
    """A new cluster with the default, durable, settings, and an empty database at `url`."""

    stop_signal = signal.SIGINT

    def __init__(self, **server_settings: str) -> None:
        initdb, self.port = postgres_program("initdb"), free_port()
        self._folder = Path(tempfile.mkdtemp(prefix="fairhouse-postgres-"))
        data = self._folder / "data"
        as_owner: dict[str, Any] = {"cwd": self._folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            as_owner["user"] = "nobody"
            shutil.chown(self._folder, "nobody")
        options = ["--username=fairhouse", "--auth=trust", "--no-sync", "-EUTF8", "--locale=C"]
        subprocess.run([initdb, *options, data], check=True, capture_output=True, **as_owner)
        chosen = {"listen_addresses": "127.0.0.1", "unix_socket_directories": "", **server_settings}
        flags = [f"--{name}={value}" for name, value in chosen.items()]
        command = [str(postgres_program("postgres")), f"-D{data}", f"--port={self.port}", *flags]
        super().__init__(command, log=self._folder / "log", **as_owner)
        self.url = self._url("postgres")

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self._folder, ignore_errors=True)

    def is_ready(self) -> bool:
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
        return False

    def create_database(self, name: str) -> str:
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f'CREATE DATABASE "{name}"')
        return self._url(name)

    def _url(self, database: str) -> str:
        return f"postgresql://fairhouse@127.0.0.1:{self.port}/{database}"


class Redis(Process):
    """Keeps nothing on disk, so a restart loses every message: the worst case."""

    def __init__(self, folder: Path, *options: str) -> None:
        program, self.port = system_program("redis-server", "redis-server"), free_port()
        command = [program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", "", *options]
        super().__init__(command, log=folder / "redis.log", cwd=folder)
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def is_ready(self) -> bool:
        return is_listening(self.port)


class PgBouncer(Process):
    """In front of every database of `server`. It hands server connections out in rotation."""

    def __init__(self, folder: Path, server: Postgres, pool_mode: str) -> None:
        program, self.port = system_program("pgbouncer", "pgbouncer"), free_port()
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={server.port} user=fairhouse\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            f"auth_type = any\npool_mode = {pool_mode}\nserver_round_robin = 1\n"
        )
        as_user = ["--user=nobody"] if os.geteuid() == 0 else []
        command = [program, *as_user, "pgbouncer.ini"]
        super().__init__(command, log=folder / "pgbouncer.log", cwd=folder)

    def is_ready(self) -> bool:
        return is_listening(self.port)
