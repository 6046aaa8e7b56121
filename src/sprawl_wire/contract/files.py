"""Reading and writing the gate's files, with one plain line for each way that fails."""

from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

import orjson
from pydantic import TypeAdapter, ValidationError

from .._codec import MAX_DEPTH, depth_steps, not_json, without_bom

T = TypeVar("T")


class ContractError(Exception):
    """A check could not run, as opposed to running and finding something."""


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ContractError(f"{path}: {error.strerror}") from None


def write_bytes(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise ContractError(f"{path}: {error.strerror}") from None


def as_text(data: bytes, origin: object) -> str:
    """Without the BOM or the CRLF that an editor may have added."""
    try:
        return without_bom(data).decode().replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise ContractError(f"{origin}: not UTF-8; save it as UTF-8") from None


def depth_of(json_text: str) -> int:
    return max(accumulate(depth_steps(json_text)), default=0)


def parse(data: bytes, origin: object) -> Any:
    text = as_text(data, origin)
    if depth_of(text) > MAX_DEPTH:
        raise ContractError(f"{origin}: damaged: nested over {MAX_DEPTH} levels deep")
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise ContractError(f"{origin}: cut short or {not_json(error)}") from None


def conform(kind: type[T], value: Any, origin: object) -> T:
    try:
        return TypeAdapter(kind).validate_python(value, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"/{step}" for step in first["loc"][:3])
        raise ContractError(f"{origin}: damaged at {place!r}: {first['msg']}") from None
