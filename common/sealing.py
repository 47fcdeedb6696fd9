"""Secrets that must be read back, encrypted under a key derived from the installation's own."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def seal(secret: str) -> str:
    return _fernet().encrypt(secret.encode()).decode() if secret else ""


def unseal(sealed: str, secret_key: str | None = None) -> str:
    """Empty if the installation's key has changed since."""
    try:
        return _fernet(secret_key).decrypt(sealed).decode()
    except InvalidToken:
        return ""


def _fernet(secret_key: str | None = None) -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("companion.sealing", "key", secret_key, algorithm="sha256").digest()))
