"""The one spelling of a JSON document that is signed or hashed. Stored signatures depend on it."""

import json


def canonical_json(document: object) -> bytes:
    return json.dumps(document, sort_keys=True, separators=(",", ":")).encode()
