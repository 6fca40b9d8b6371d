"""The drill's heavy traffic: costly uploads, password guessing and downloads that nobody reads."""

import json
import socket
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from threading import Event

from benchmarks.client import Client, Reply

UPLOADERS = GUESSERS = 12
_MOST_SECONDS = 120
_CSRF_TOKEN = "a" * 32
# 1.3 MB, in which every entry is wrong and follows twenty that are missing.
_ARCHIVE = {
    "format": "fairhouse-archive/1",
    "server_seed": "0" * 64,
    "server_seed_hash": "0" * 64,
    "client_seed": "drill",
    "rounds_played": 21 * 70_000,
    "rounds": [{"nonce": 21 * place} for place in range(1, 70_001)],
}
_UPLOAD = (
    '--part\r\nContent-Disposition: form-data; name="archive"; filename="archive.json"\r\n\r\n'
    f"{json.dumps(_ARCHIVE)}\r\n--part--\r\n"
).encode()
_UPLOAD_HEADERS = {
    "Content-Type": "multipart/form-data; boundary=part",
    "Cookie": f"csrftoken={_CSRF_TOKEN}",
    "X-CSRFToken": _CSRF_TOKEN,
}


@contextmanager
def heavy_visitors(port: int) -> Iterator[Counter[tuple[str, int]]]:
    """Signed-out clients that keep asking. Yields a running count of each path's statuses."""
    statuses: Counter[tuple[str, int]] = Counter()
    should_stop, deadline = Event(), time.monotonic() + _MOST_SECONDS

    def keep_asking(path: str, body: Callable[[], bytes], headers: Mapping[str, str]) -> None:
        with closing(Client(port, headers)) as client:
            while not should_stop.wait(0.2) and time.monotonic() < deadline:
                statuses[path, client.send("POST", path, body()).status] += 1

    def guess() -> bytes:
        return json.dumps({"username": uuid.uuid4().hex[:20], "password": "a guess"}).encode()

    with ThreadPoolExecutor(UPLOADERS + GUESSERS) as pool:
        visitors = [
            *(
                pool.submit(keep_asking, "/verify/", lambda: _UPLOAD, _UPLOAD_HEADERS)
                for _ in range(UPLOADERS)
            ),
            *(pool.submit(keep_asking, "/api/v1/tokens/", guess, {}) for _ in range(GUESSERS)),
        ]
        try:
            yield statuses
        finally:
            should_stop.set()
    for visitor in visitors:
        visitor.result()


@contextmanager
def unread_downloads(port: int, path: str, token: str, count: int) -> Iterator[list[int]]:
    """Reads each reply as far as its status, and yields the statuses."""
    request = f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Token {token}\r\n\r\n"
    with ExitStack() as stack:
        statuses = []
        for _ in range(count):
            reader = stack.enter_context(socket.socket())
            reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            reader.settimeout(30)
            reader.connect(("127.0.0.1", port))
            reader.sendall(request.encode())
            statuses.append(int(reader.recv(len("HTTP/1.1 200"), socket.MSG_WAITALL)[-3:]))
        yield statuses


def all_at_once(count: int, request: Callable[[int], Reply]) -> list[Reply]:
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(request, range(count)))
