"""A keep-alive HTTP client for loopback, lean enough not to dilute the ratios that it measures."""

import json
import socket
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: dict[str, str]
    body: bytes
    seconds: float

    def json(self) -> Any:
        return json.loads(self.body)


class Client:
    """Connects when first used, and again after any failure, which it raises as OSError."""

    def __init__(self, port: int, headers: Mapping[str, str] | None = None) -> None:
        self.port = port
        self.headers = {"Host": "127.0.0.1", "Content-Type": "application/json", **(headers or {})}
        self._socket: socket.socket | None = None

    def get(self, path: str) -> Reply:
        return self.send("GET", path)

    def post(self, path: str, body: object = None, *, key: str = "") -> Reply:
        return self.send("POST", path, json.dumps(body or {}).encode(), key=key)

    def sign_up(self, username: str) -> None:
        self.sign_in(username, route="players/")

    def sign_in(self, username: str, *, route: str = "tokens/") -> None:
        self.headers.pop("Authorization", None)
        body = {"username": username, "password": "a throw-away password"}
        token = self.post(f"/api/v1/{route}", body).json()["token"]
        self.headers["Authorization"] = f"Token {token}"

    def close(self) -> None:
        if self._socket:
            self._reader.close()
            self._socket.close()
            self._socket = None

    def send(self, method: str, path: str, body: bytes = b"", *, key: str = "") -> Reply:
        sent = time.monotonic()
        headers = {**self.headers, "Idempotency-Key": key} if key else self.headers
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        head = f"{method} {path} HTTP/1.1\r\n{lines}Content-Length: {len(body)}\r\n\r\n"
        try:
            if self._socket is None:
                # Longer than the minute that the drill allows a download.
                self._socket = socket.create_connection(("127.0.0.1", self.port), timeout=70)
                self._reader = self._socket.makefile("rb")
            self._socket.sendall(head.encode() + body)
            return Reply(*self._read_reply(), seconds=time.monotonic() - sent)
        except OSError:
            self.close()
            raise

    def _read_reply(self) -> tuple[int, dict[str, str], bytes]:
        status = int(self._read_line().split()[1])
        headers = {}
        while line := self._read_line():
            name, _, value = line.partition(": ")
            headers[name.lower()] = value
        if "content-length" in headers:
            return status, headers, self._read(int(headers["content-length"]))
        chunks = []
        while size := int(self._read_line(), 16):
            chunks.append(self._read(size + 2)[:-2])
        self._read_line()
        return status, headers, b"".join(chunks)

    def _read_line(self) -> str:
        line = self._reader.readline()
        if not line.endswith(b"\n"):
            raise ConnectionError("The server hung up.")
        return line.decode("latin-1").rstrip("\r\n")

    def _read(self, size: int) -> bytes:
        data = self._reader.read(size)
        if len(data) < size:
            raise ConnectionError("The server hung up.")
        return data
