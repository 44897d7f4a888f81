"""What an HTTP client trusts."""

import ssl


def verification_for(url: str) -> ssl.SSLContext | bool:
    """httpx's `verify`. Reading the system's certificates takes 50 ms, so plain HTTP trusts none."""
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if url.startswith("http://") else True
