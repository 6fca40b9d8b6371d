"""The hash stream: every random number in the house comes from here."""

import hashlib

_SHA256_BLOCK_BYTES = 64


def commitment(server_seed: str) -> str:
    """SHA-256 of the seed's text, not of the bytes that its hex digits spell."""
    return hashlib.sha256(server_seed.encode()).hexdigest()


def to_unit(digest: bytes) -> float:
    """The first eight bytes over 2^64. Dividing two ints rounds once, and can give 1.0."""
    return int.from_bytes(digest[:8]) / 2**64


class HashStream:
    """HMAC-SHA256 draws for one seed pair. Keeps no copy of the server seed to leak."""

    __slots__ = ("_inner", "_outer", "client_seed")

    def __init__(self, server_seed: str, client_seed: str) -> None:
        # RFC 2104 by hand: keying both states once is much faster than `hmac` on a day's replay.
        key = server_seed.encode()
        if len(key) > _SHA256_BLOCK_BYTES:
            key = hashlib.sha256(key).digest()
        key = key.ljust(_SHA256_BLOCK_BYTES, b"\0")
        self.client_seed = client_seed
        self._inner = hashlib.sha256(bytes(byte ^ 0x36 for byte in key))
        self._inner.update(f"{client_seed}-".encode())
        self._outer = hashlib.sha256(bytes(byte ^ 0x5C for byte in key))

    def message(self, nonce: int, cursor: int) -> str:
        return f"{self.client_seed}-{nonce}-{cursor}"

    def digest(self, nonce: int, cursor: int) -> bytes:
        inner = self._inner.copy()
        inner.update(b"%d-%d" % (nonce, cursor))
        outer = self._outer.copy()
        outer.update(inner.digest())
        return outer.digest()

    def draw(self, nonce: int, cursor: int) -> float:
        return to_unit(self.digest(nonce, cursor))
