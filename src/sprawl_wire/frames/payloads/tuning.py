"""A tuning as a ledger keeps it. Reading is lenient, so that an old city still opens.

All of it follows `EndpointTuning`'s declaration, so a new field is stored with no change here.
"""

from collections.abc import Mapping
from inspect import get_annotations
from typing import Any

from ..._codec import Codec, Omit, PayloadModel, codec_of, shapes
from ...errors import WireError
from ..tuning import IN_FLIGHT_MAX, ZERO_IS_NONE, EndpointTuning, Proxying

# Rows that are stored as pairs: their key on the wire, and in a ledger.
_PAIRS = {"headers": "extra_headers", "overrides": "overrides"}

_FIELDS = {field.key: field for field in shapes.fields_in(codec_of(EndpointTuning).shape)}
_ROW_KEYS = {key: [part.key for part in shapes.fields_in(_FIELDS[key].shape)] for key in _PAIRS}
_SCALARS = {
    key: Codec(field.shape)
    for key, field in _FIELDS.items()
    if isinstance(shapes.unwrapped(field.shape), shapes.Scalar)
}


def _declaration() -> dict[str, Any]:
    types: dict[str, Any] = {}
    defaults = {}
    for key, declared in get_annotations(EndpointTuning).items():
        stored_key = _PAIRS.get(key, key)
        types[stored_key] = Omit[tuple[tuple[str, str], ...] if key in _PAIRS else declared]  # type: ignore[misc]
        defaults[stored_key] = _FIELDS[key].keyword_default
    doc = "An `EndpointTuning` in a ledger: what is unset is left out, and rows are pairs."
    return {"__annotations__": types, "__module__": __name__, "__doc__": doc, **defaults}


StoredTuning: Any = type("StoredTuning", (PayloadModel,), _declaration())


def to_stored(tuning: EndpointTuning) -> dict[str, Any]:
    """The JSON of a `StoredTuning`."""
    stored = {}
    for key, value in vars(tuning).items():
        if value != _FIELDS[key].keyword_default and value is not Proxying.EXCEPT_LOCAL:
            rows = key in _PAIRS
            stored[_PAIRS.get(key, key)] = [[*vars(r).values()] for r in value] if rows else value
    return stored


def from_stored(stored: Any) -> dict[str, Any]:
    """The JSON of an `EndpointTuning`. A single value or a pair that is unreadable is dropped."""
    if not isinstance(stored, dict):
        stored = {}
    wire = {key: stored[key] for key in _FIELDS.keys() & stored.keys()}
    for key in _SCALARS.keys() & wire.keys():
        try:
            _SCALARS[key].read_parsed(wire[key])
        except WireError:
            del wire[key]
    for key in ZERO_IS_NONE:
        wire[key] = wire.get(key) or None
    if (wire["max_in_flight"] or 0) > IN_FLIGHT_MAX:
        wire["max_in_flight"] = None
    wire["proxying"] = wire.get("proxying") or Proxying.EXCEPT_LOCAL
    for key, stored_key in _PAIRS.items():
        wire[key] = _rows(stored.get(stored_key), *_ROW_KEYS[key])
    return wire


def from_dump(tuning: Any) -> Any:
    """An `EndpointTuning` from Python values in its own form or the stored one, dropping none."""
    if not isinstance(tuning, Mapping):
        return tuning
    own = {"proxying": Proxying.EXCEPT_LOCAL, **tuning}
    for key, stored_key in _PAIRS.items():
        if stored_key in own and key not in own:
            own[key] = own.pop(stored_key)
        if isinstance(rows := own.get(key), list | tuple):
            own[key] = [_row_if_pair(row, *_ROW_KEYS[key]) for row in rows]
    return own


def _row_if_pair(row: Any, first: str, second: str) -> Any:
    is_pair = isinstance(row, list | tuple) and len(row) == 2
    return {first: row[0], second: row[1]} if is_pair else row


def _rows(pairs: Any, first: str, second: str) -> list[dict[str, str]]:
    if type(pairs) is not list:
        return []
    return [
        {first: pair[0], second: pair[1]}
        for pair in pairs
        if type(pair) is list and len(pair) >= 2 and type(pair[0]) is type(pair[1]) is str
    ]
