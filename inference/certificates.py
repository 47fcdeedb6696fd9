"""Which authorities vouch for the hub and for providers."""

import os
import ssl

import certifi


def trusting_context() -> ssl.SSLContext:
    """Trusts what SSL_CERT_FILE and SSL_CERT_DIR name, or else the system's authorities, or else Mozilla's."""
    context = ssl.create_default_context()
    paths = ssl.get_default_verify_paths()
    is_named = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    if not (is_named or paths.cafile or paths.capath):  # as with python.org's Python on macOS
        context.load_verify_locations(certifi.where())
    return context


def is_untrusted(error: Exception | None) -> bool:
    """httpx has no class of its own for a certificate that failed its check."""
    return "CERTIFICATE_VERIFY_FAILED" in str(error)
