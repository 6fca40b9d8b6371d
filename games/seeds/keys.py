"""The key that encrypts server seeds at rest."""

from functools import cache

from cryptography.fernet import Fernet, MultiFernet
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from games.seeds.models import SeedPair
from games.storage.secret_files import read_or_create_secret


class SeedKeyError(ImproperlyConfigured):
    """The seed key is missing, malformed or not the one that the seeds were sealed with."""


def new_key() -> str:
    return Fernet.generate_key().decode()


def key_source() -> str:
    if settings.FAIRHOUSE_SEED_KEYS:
        return "FAIRHOUSE_SEED_KEYS"
    return str(settings.FAIRHOUSE_SEED_KEY_FILE)


def cipher() -> MultiFernet:
    """The first key seals; every key opens, which is what lets the key be rotated."""
    return _cipher(settings.FAIRHOUSE_SEED_KEYS or _keys_in_file())


@cache
def _cipher(keys: str) -> MultiFernet:
    try:
        return MultiFernet([Fernet(key) for key in keys.replace(",", " ").split()])
    except ValueError:
        raise SeedKeyError(
            f"{key_source()} does not hold seed keys: each is 44 characters of URL-safe base64, "
            "as `fairhouse new_keys` prints."
        ) from None


def _keys_in_file() -> str:
    path = settings.FAIRHOUSE_SEED_KEY_FILE
    if not path.exists() and SeedPair.objects.exclude(sealed_seed="").exists():
        raise SeedKeyError(
            f"The seed key {path} is missing, and the database holds seeds sealed with it. Put the "
            "file back, or set FAIRHOUSE_SEED_KEYS. A new key could not open them."
        )
    return read_or_create_secret(path, new_key)
