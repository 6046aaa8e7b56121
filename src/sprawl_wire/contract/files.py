"""Reading the files that the gate depends on, with one plain line for each way that fails."""

from pathlib import Path
from typing import Any, TypeVar

import orjson
from pydantic import TypeAdapter, ValidationError

from .._codec import not_json

T = TypeVar("T")


class ContractError(Exception):
    """A check could not run, as opposed to running and finding something."""


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ContractError(f"{path}: {error.strerror}") from None


def as_text(data: bytes, origin: object) -> str:
    """Without the BOM or the CRLF that an editor may have added."""
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise ContractError(f"{origin}: not UTF-8; save it as UTF-8") from None


def parse(data: bytes, origin: object) -> Any:
    try:
        return orjson.loads(as_text(data, origin))
    except orjson.JSONDecodeError as error:
        raise ContractError(f"{origin}: cut short or {not_json(error)}") from None


def conform(kind: type[T], value: Any, origin: object) -> T:
    try:
        return TypeAdapter(kind).validate_python(value, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        place = "/".join(map(str, first["loc"][:2]))
        raise ContractError(f"{origin}: damaged at /{place}: {first['msg']}") from None
