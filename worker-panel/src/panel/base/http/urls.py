from urllib.parse import urlsplit


def is_web_url(text: str) -> bool:
    """Whether it is http or https, with a host, a possible port and no spaces."""
    try:
        url = urlsplit(text)
        has_parts = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        return False
    return has_parts and text.isprintable() and " " not in text
