"""A tuning as a ledger keeps it. Reading is lenient, so that an old city still opens."""

from typing import Any

from ..._codec import Codec, shapes
from ...errors import WireError
from ...frames.tuning import IN_FLIGHT_MAX, ZERO_IS_NONE, EndpointTuning, Proxying

# From the declaration, so that a new field is read back as well as written.
_SCALARS = {
    field.key: Codec(field.shape.item)
    for field in EndpointTuning.__layout__.struct.fields
    if isinstance(field.shape, shapes.Nullable) and not isinstance(field.shape.item, shapes.ListOf)
}


def to_stored(tuning: EndpointTuning) -> dict[str, Any]:
    stored = tuning.model_dump()
    stored["extra_headers"] = [[row["name"], row["value"]] for row in stored.pop("headers")]
    stored["overrides"] = [[row["pointer"], row["value"]] for row in stored["overrides"]]
    if tuning.proxying is Proxying.EXCEPT_LOCAL:
        del stored["proxying"]
    return {key: value for key, value in stored.items() if value not in (None, [])}


def from_stored(stored: Any) -> dict[str, Any]:
    """The wire's form of it. Only `accounts` and `generation` can then fail to read."""
    if type(stored) is not dict:
        stored = {}
    wire = {key: stored[key] for key in ("accounts", "generation") if key in stored}
    wire["proxying"] = Proxying.EXCEPT_LOCAL
    for key in _SCALARS.keys() & stored.keys():
        try:
            wire[key] = _SCALARS[key].read_parsed(stored[key])
        except WireError:
            continue
    for key in ZERO_IS_NONE:
        wire[key] = wire.get(key) or None
    if (wire["max_in_flight"] or 0) > IN_FLIGHT_MAX:
        wire["max_in_flight"] = None
    wire["headers"] = _rows(stored.get("extra_headers"), "name")
    wire["overrides"] = _rows(stored.get("overrides"), "pointer")
    return wire


def _rows(stored: Any, first_key: str) -> list[dict[str, str]]:
    if type(stored) is not list:
        return []
    return [
        {first_key: row[0], "value": row[1]}
        for row in stored
        if type(row) is list and len(row) >= 2 and type(row[0]) is type(row[1]) is str
    ]
