"""Signs origin-trial tokens with a test key, which Chromium trusts when started with `KEY_FLAG`."""

import json
import time
from base64 import b64encode

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

_KEY = Ed25519PrivateKey.from_private_bytes(bytes(range(32)))
_VERSION = b"\x03"
KEY_FLAG = f"--origin-trial-public-key={b64encode(_KEY.public_key().public_bytes_raw()).decode()}"


def create_token(origin, *, lifetime_s=3600, feature="WebMCP"):
    claims = {"origin": origin, "feature": feature, "expiry": int(time.time()) + lifetime_s}
    payload = json.dumps(claims).encode()
    body = len(payload).to_bytes(4, "big") + payload
    return b64encode(_VERSION + _KEY.sign(_VERSION + body) + body).decode()
