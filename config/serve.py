"""`fairhouse serve`: the web server, the workers and the scheduler, together or one at a time."""

import argparse
import errno
import http.client
import logging
import os
import socket
import sys

from django.conf import settings
from django.core.management import call_command
from django.db import connections

from config import startup
from config.supervisor import Child, say, supervise

logger = logging.getLogger(__name__)

_PROCESS_NAMES = {
    "web": "web server",
    "worker": "worker",
    "odds": "odds worker",
    "beat": "scheduler",
}


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    if options.only in (None, "web"):
        _refuse_a_busy_port(options.host, options.port)
    with startup.explaining_failures():
        startup.load_django()
        startup.prepare_database(migrate=True if options.only is None else None)
        if options.only is None:
            call_command("prepare_staff")
            sys.stdout.flush()
    connections.close_all()

    from config.broker import prepare_broker

    prepare_broker()
    if os.geteuid() == 0:
        logger.warning("Running as root. Before others can reach the house, give it its own user.")
    commands = _commands(options)
    if options.only:
        os.execv(sys.executable, commands[options.only])
    children = [Child(_PROCESS_NAMES[name], command) for name, command in commands.items()]
    return supervise(children, announce=lambda: _announce(options.host, options.port))


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="fairhouse serve", description="Run the house.")
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="address to listen on (default 127.0.0.1)")
    add("--port", type=int, default=8000, help="default 8000")
    add("--only", choices=_PROCESS_NAMES, help="run one process, for a service manager to restart")
    add("--web-processes", type=int, default=1, metavar="N", help="default 1")
    add("--web-threads", type=int, default=8, metavar="N", help="per process (default 8)")
    add("--concurrency", type=int, default=2, metavar="N", help="worker processes (default 2)")
    options = parser.parse_args(arguments)
    limits = {"port": 65535, "web_processes": 64, "web_threads": 64, "concurrency": 64}
    for name, most in limits.items():
        if not 1 <= getattr(options, name) <= most:
            parser.error(f"--{name.replace('_', '-')} must be from 1 to {most}")
    return options


def _commands(options: argparse.Namespace) -> dict[str, list[str]]:
    python = [sys.executable, "-P", "-m"]
    celery = [*python, "celery", "--app=config.celery", "--quiet"]
    worker = [*celery, "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    return {
        "web": [
            *python,
            "granian",
            "--interface=wsgi",
            f"--host={socket.getaddrinfo(options.host, None)[0][4][0]}",
            f"--port={options.port}",
            f"--workers={options.web_processes}",
            f"--blocking-threads={options.web_threads}",
            "--workers-kill-timeout=5",
            "--no-ws",
            "--log-level=error",
            "config.wsgi:application",
        ],
        "worker": [
            *worker,
            f"--queues={settings.CELERY_TASK_DEFAULT_QUEUE}",
            f"--concurrency={options.concurrency}",
            f"--hostname=main-{os.getpid()}@%h",
        ],
        # A process of its own, because one worker shares its slots between its queues.
        "odds": [*worker, "--queues=odds", "--concurrency=1", f"--hostname=odds-{os.getpid()}@%h"],
        # Every task is a sweep, so the scheduler needs no memory and no file that a crash can tear.
        "beat": [*celery, "beat", "--scheduler=celery.beat:Scheduler"],
    }


def _refuse_a_busy_port(host: str, port: int) -> None:
    # granian shares ports on purpose, so it would start beside another house without a word.
    try:
        family = socket.getaddrinfo(host, port)[0][0]
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            sys.exit(f"fairhouse: port {port} is already in use; choose another with --port.")
        sys.exit(f"fairhouse: cannot listen on {host}, port {port}: {error.strerror}.")


def _announce(host: str, port: int) -> bool:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    probe = http.client.HTTPConnection(host, port, timeout=1)
    try:
        probe.request("GET", "/healthz")
        probe.getresponse()
    except (OSError, http.client.HTTPException):
        return False
    finally:
        probe.close()
    say(f"open at http://{f'[{host}]' if ':' in host else host}:{port}/ (Ctrl-C stops it)")
    return True
