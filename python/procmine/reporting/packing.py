"""Data that the page unpacks when it is needed."""

import gzip
import json
from base64 import b64encode


def packed(data: object) -> str:
    """Gzipped JSON in base64, in which no name can end the script element that holds it."""
    return b64encode(gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 4, mtime=0)).decode()
