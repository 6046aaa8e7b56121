"""A tuning as a ledger keeps it. Reading is lenient, so that an old city still opens."""

from collections.abc import Mapping
from typing import Any

from ..._codec import Codec, Omit, PayloadModel, shapes
from ...errors import WireError
from ..scalars import u32, u64
from ..tuning import (
    IN_FLIGHT_MAX,
    ZERO_IS_NONE,
    AccountRetries,
    EndpointTuning,
    ModelGeneration,
    ProviderAccount,
    Proxying,
)


class StoredTuning(PayloadModel, frozen=True):
    """An `EndpointTuning` in a ledger. What is unset is left out, and rows are pairs."""

    accounts: Omit[tuple[ProviderAccount, ...] | None] = None
    label: Omit[str | None] = None
    timeout_ms: Omit[u64 | None] = None
    request_max_retries: Omit[u32 | None] = None
    stream_idle_timeout_ms: Omit[u64 | None] = None
    extra_headers: Omit[tuple[tuple[str, str], ...]] = ()
    overrides: Omit[tuple[tuple[str, str], ...]] = ()
    proxying: Omit[Proxying | None] = None
    max_in_flight: Omit[u32 | None] = None
    account_retries: Omit[AccountRetries | None] = None
    generation: Omit[tuple[ModelGeneration, ...]] = ()


# For the rows that are stored as pairs: their key on the wire, in a ledger, and of the first item.
_PAIRS = ("headers", "extra_headers", "name"), ("overrides", "overrides", "pointer")
_UNSET = vars(StoredTuning())
_SCALARS = {
    field.key: Codec(field.shape)
    for field in StoredTuning.__layout__.struct.fields
    if isinstance(shapes.unwrapped(field.shape), shapes.Scalar)
}


def to_stored(tuning: EndpointTuning) -> dict[str, Any]:
    """The JSON of a `StoredTuning`."""
    values = vars(tuning) | {
        "extra_headers": tuple((row.name, row.value) for row in tuning.headers),
        "overrides": tuple((row.pointer, row.value) for row in tuning.overrides),
        "proxying": None if tuning.proxying is Proxying.EXCEPT_LOCAL else tuning.proxying,
    }
    return {key: values[key] for key, unset in _UNSET.items() if values[key] != unset}


def from_stored(stored: Any) -> dict[str, Any]:
    """The JSON of an `EndpointTuning`. A single value or a pair that is unreadable is dropped."""
    wire = dict(stored) if isinstance(stored, dict) else {}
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
    for key, stored_key, first in _PAIRS:
        pairs = wire.get(stored_key)
        wire[key] = [
            {first: pair[0], "value": pair[1]}
            for pair in (pairs if type(pairs) is list else ())
            if type(pair) is list and len(pair) >= 2 and type(pair[0]) is type(pair[1]) is str
        ]
    return wire


def from_dump(tuning: Any) -> Any:
    """An `EndpointTuning` from Python values, in its own or the stored form. Nothing is dropped."""
    if not isinstance(tuning, Mapping):
        return tuning
    own = {"proxying": Proxying.EXCEPT_LOCAL, **tuning}
    for key, stored_key, first in _PAIRS:
        if stored_key in own and key not in own:
            own[key] = own.pop(stored_key)
        if isinstance(rows := own.get(key), list | tuple):
            own[key] = [_row_if_pair(row, first) for row in rows]
    return own


def _row_if_pair(row: Any, first: str) -> Any:
    is_pair = isinstance(row, list | tuple) and len(row) == 2
    return {first: row[0], "value": row[1]} if is_pair else row
