"""Which certificate authorities every outgoing TLS connection trusts."""

import ssl
from pathlib import Path

import certifi


def tls_context(ca_file: Path | None = None) -> ssl.SSLContext:
    """Trusts `ca_file` alone or, without one, this machine's roots and certifi's.

    python.org's Python for macOS sees no roots of the machine's. Each call makes a new context,
    as HTTP clients change the one that they are given.
    """
    context = ssl.create_default_context(cafile=ca_file)
    if ca_file is None:
        context.load_verify_locations(certifi.where())
    return context
