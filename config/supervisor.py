"""Runs the house's processes as one: restarts any that dies, and stops them all together."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

_MOST_DEATHS = 5
_DEATH_WINDOW_SECONDS = 60
_GRACE_SECONDS = 8
_PR_SET_PDEATHSIG = 1


def say(message: str) -> None:
    print(f"fairhouse: {message}", file=sys.stderr, flush=True)


@dataclass
class Child:
    name: str
    command: list[str]
    variables: dict[str, str] = field(default_factory=dict)
    # What it gets if the supervisor is killed, when nobody is left to follow a polite request up.
    orphan_signal: signal.Signals = signal.SIGKILL
    deaths: list[float] = field(default_factory=list)
    process: subprocess.Popen[bytes] = field(init=False)

    def start(self) -> None:
        # A group of its own: Ctrl-C reaches only us, and we can end whatever the child forked.
        self.process = subprocess.Popen(
            self.command,
            env=os.environ | self.variables,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=lambda: _end_with_us(self.orphan_signal),
        )

    def kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def supervise(children: list[Child], *, announce: Callable[[], bool]) -> int:
    """Returns the exit status. Calls `announce` until it says that it has spoken."""
    stops: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # `nohup` asks us to outlive the terminal.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda received, _frame: stops.append(received))
    for child in children:
        child.start()
    announced = False
    try:
        while not stops:
            announced = announced or announce()
            if not all(_revive(child) for child in children if child.process.poll() is not None):
                return 1
            time.sleep(0.1)
        say("stopping")
        return 0
    finally:
        _stop(children)


def _revive(child: Child) -> bool:
    child.kill_group()
    now = time.monotonic()
    child.deaths = [at for at in child.deaths if now - at < _DEATH_WINDOW_SECONDS] + [now]
    status = child.process.returncode
    how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
    if len(child.deaths) > _MOST_DEATHS:
        say(f"the {child.name} {how}, {len(child.deaths)} times in a minute; stopping everything")
        return False
    say(f"the {child.name} {how}; restarting it")
    child.start()
    return True


def _stop(children: list[Child]) -> None:
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + _GRACE_SECONDS
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.process.wait(max(0, deadline - time.monotonic()))
        child.kill_group()


def _end_with_us(by: signal.Signals) -> None:
    # Without this, `kill -9` on the supervisor would leave a server holding the port.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, by)
