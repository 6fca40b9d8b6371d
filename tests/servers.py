"""Servers for tests, which skip where the program is not installed."""

import subprocess
from contextlib import contextmanager

import pytest

from benchmarks.servers import ServerMissing


@contextmanager
def running(make_server, *arguments):
    try:
        server = make_server(*arguments)
    except ServerMissing as missing:
        pytest.skip(str(missing))
    with server:
        yield server


def make_certificate(folder):
    """Writes certificate.pem, self-signed for 127.0.0.1, and key.pem."""
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem"
    names = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", *request.split(), *names], cwd=folder, check=True)
    return folder / "certificate.pem"
