"""What the conformance tests share."""

import json

import sprawl_wire as sw
from support import DECODE


def rows_of(path):
    rows = [json.loads(line, object_hook=_joined) for line in path.read_bytes().splitlines()]
    assert rows
    return rows


def _joined(value):
    # Text that looks like a key is stored in pieces.
    return "".join(value["concat"]) if value.keys() == {"concat"} else value


def written_back(side, text):
    """What the library writes after reading `text`, or None if it refuses."""
    try:
        return sw.encode(DECODE[side](text))
    except sw.WireError:
        return None
