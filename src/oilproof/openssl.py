"""OpenSSL's configuration may withhold what we need, and each binding then fails in its own way."""

import os

__all__ = ["complaint"]


def complaint() -> str | None:
    """One line that names the configuration, if SHA-2, SHAKE or AES does not work."""
    try:
        import hashlib

        from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

        for digest in (hashlib.sha256, hashlib.sha384, hashlib.sha512, hashlib.shake_256):
            digest(b"")
        Cipher(algorithms.AES(bytes(32)), modes.CTR(bytes(16))).encryptor()
    except (ModuleNotFoundError, MemoryError):
        return None
    except Exception:
        chosen = os.environ.get("OPENSSL_CONF")
        source = f"OPENSSL_CONF={chosen}" if chosen else "openssl.cnf; OPENSSL_CONF names another"
        return f"OpenSSL's configuration ({source}) withholds SHA-2, SHAKE or AES"
    return None
