"""The contract: all that decides a frame's bytes, the handshake and a ledger, as one JSON file."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, NotRequired, TypeVar

import orjson
from blake3 import blake3
from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypedDict

from .._codec import MAX_DEPTH, MAX_FRAME_BYTES, RawJson, codec_of, shapes, without_bom
from ..errors import WireError
from ..frames.events import RECORD_FORMAT
from ..frames.payloads import PAYLOADS
from ..framing import CLIENT, SERVER
from ..handshake import NAME_TABLES, SPOKEN_VERSIONS, WIRE_V, schema_hash
from .description import Description, describe, peel, types_inside

T = TypeVar("T")

FORMAT = 2
SIDES = {"client": CLIENT, "server": SERVER}
_MAX_TYPE_DEPTH = 100


class ContractError(Exception):
    """A file could not be used, so the check did not run."""


class Stored(TypedDict):
    """What a ledger holds. `payloads` gives the type of each typed kind's data."""

    record_format: int
    payloads: dict[str, str]
    description: Description


class Limits(TypedDict):
    """What this library takes from the other side."""

    wire_versions: list[int]
    max_frame_bytes: int
    max_depth: int


class Contract(TypedDict):
    """What a contract file holds.

    Format 1 has no `stored` or `limits`. Only a release has its version and the frames it read.
    """

    format: int
    wire_v: int
    schema_hash: str
    shape_digest: str
    names: dict[str, list[str]]
    description: Description
    stored: NotRequired[Stored]
    limits: NotRequired[Limits]
    release: NotRequired[str]
    frames: NotRequired[dict[str, list[str]]]


def current() -> Contract:
    """The contract of the running library."""
    description, payloads = describe(CLIENT.shape, SERVER.shape), payload_shapes()
    return {
        "format": FORMAT,
        "wire_v": WIRE_V,
        "schema_hash": schema_hash(),
        "shape_digest": blake3(orjson.dumps(description, option=orjson.OPT_SORT_KEYS)).hexdigest(),
        "names": {table: [*map(str, tags)] for table, tags in NAME_TABLES.items()},
        "description": description,
        "stored": {
            "record_format": RECORD_FORMAT,
            "payloads": {kind: shapes.type_name(shape) for kind, shape in payloads.items()},
            "description": describe(*payloads.values()),
        },
        "limits": {
            "wire_versions": [*SPOKEN_VERSIONS],
            "max_frame_bytes": MAX_FRAME_BYTES,
            "max_depth": MAX_DEPTH,
        },
    }


def payload_shapes() -> dict[str, shapes.Shape]:
    """The stored shape of each typed kind of event."""
    return {str(kind): codec_of(model).shape for kind, model in sorted(PAYLOADS.items())}


def dumps(document: object) -> str:
    """The text of a contract file, or of any other JSON that we generate."""
    return orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()


def load(path: str | PathLike[str]) -> Contract:
    """Read a contract file of this format or an earlier one, or raise `ContractError`."""
    document = read_json(path)
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise ContractError(f"{path}: not a sprawl-wire contract file")
    if document["format"] > FORMAT:
        raise ContractError(
            f"{path}: this version reads contract formats up to {FORMAT}, "
            f"and the file has format {document['format']}; upgrade sprawl-wire"
        )
    contract = conform(Contract, document, path)
    if contract["format"] < 1 or not contract.get("frames", {}).keys() <= SIDES.keys():
        raise ContractError(f"{path}: not a sprawl-wire contract file")
    _require_sound(contract["description"], [side.name for side in SIDES.values()], path)
    if contract["format"] > 1 and (lacking := {"stored", "limits"} - contract.keys()):
        raise ContractError(f"{path}: damaged: {min(lacking)!r} is missing")
    if stored := contract.get("stored"):
        _require_sound(stored["description"], stored["payloads"].values(), path)
    return contract


def read_json(path: str | PathLike[str]) -> Any:
    try:
        text = without_bom(Path(path).read_bytes())
        return codec_of(RawJson).decode(text, MAX_FRAME_BYTES).value()
    except OSError as error:
        raise ContractError(f"{path}: {error.strerror}") from None
    except WireError as error:
        raise ContractError(f"{path}: {error.cause}") from None


def conform(kind: type[T], value: Any, origin: object) -> T:
    try:
        return TypeAdapter(kind).validate_python(value, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"/{step}" for step in first["loc"][:3])
        raise ContractError(f"{origin}: damaged at {place!r}: {first['msg']}") from None


def _require_sound(description: Description, roots: Iterable[str], origin: object) -> None:
    """Check that each type is described and none holds itself, so that every walk ends."""
    if odd := [name for name in description if peel(name)[0] != "named"]:
        raise ContractError(f"{origin}: damaged: {odd[0]!r} is not a type's name")
    level = set(roots)
    for _ in range(_MAX_TYPE_DEPTH):
        try:
            level = {inner for outer in level for inner in types_inside(description, outer)}
        except KeyError as name:
            raise ContractError(f"{origin}: damaged: the type {name} is not described") from None
    if level:
        raise ContractError(f"{origin}: damaged: a type holds itself, or is nested too deep")
