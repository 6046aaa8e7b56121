"""Reads and writes one shape, for our own calls and inside a user's pydantic models."""

from functools import cached_property
from typing import Any, TypeAlias

import orjson
from pydantic_core import CoreSchema, PydanticSerializationUnexpectedValue, ValidationError
from pydantic_core import core_schema as core

from .faults import explain, fault
from .reader import Source, Validate, validator
from .shapes import Newtype, Shape, Struct, Union, leaves, type_name
from .writer import body_getter, wire_form

MAX_FRAME_BYTES = 16 * 1024 * 1024
"""A city's limit on one message. It also bounds what a parse can allocate."""

JsonText: TypeAlias = str | bytes | bytearray | memoryview


class Codec:
    """`shape`, where `level` objects enclose it. Validators are compiled on first use."""

    def __init__(self, shape: Shape, level: int = 0) -> None:
        self.shape = shape
        self.name = shape.cls.__name__ if isinstance(shape, Newtype) else type_name(shape)
        self.body = body_getter(shape)
        self._level = level
        self._options = (
            orjson.OPT_SORT_KEYS if hasattr(getattr(shape, "cls", None), "payload") else None
        )

    @cached_property
    def classes(self) -> frozenset[Any]:
        """The models that have this shape; none for a scalar."""
        if isinstance(self.shape, Union):
            return frozenset(variant.cls for variant in leaves(self.shape))
        return frozenset([self.shape.cls] if isinstance(self.shape, Struct | Newtype) else [])

    @cached_property
    def _read_parsed(self) -> Validate:
        return validator(self.shape, Source.PARSER, self._level)

    @cached_property
    def _read_python(self) -> Validate:
        return validator(self.shape, Source.PYTHON, self._level)

    def decode(self, text: JsonText, max_bytes: int) -> Any:
        try:
            length = len(text)
            # No item of a str or a memoryview takes over 8 bytes, so short text needs no count.
            if length * 8 > max_bytes and _size(text, max_bytes) > max_bytes:
                path, cause = "", too_large(max_bytes)
            else:
                return self._read_parsed(orjson.loads(text))
        except ValidationError as error:
            path, cause = explain(self.shape, error)
        except orjson.JSONDecodeError as error:
            path, cause = "", not_json(error)
        except (TypeError, ValueError):
            path, cause = "", "expected JSON as str, bytes, bytearray or memoryview"
        raise fault(f"read {self.name}", path, cause)

    def read_parsed(self, value: Any) -> Any:
        """Read what `orjson.loads` gave, and nothing else."""
        return self._run(self._read_parsed, value)

    def read(self, value: Any) -> Any:
        """Read any Python value."""
        return self._run(self._read_python, value)

    def _run(self, validate: Validate, value: Any) -> Any:
        try:
            return validate(value)
        except ValidationError as error:
            path, cause = explain(self.shape, error)
        raise fault(f"read {self.name}", path, cause)

    def encode(self, value: Any, max_bytes: int) -> bytes:
        data = orjson.dumps(self.body(value), wire_form, self._options)
        if len(data) > max_bytes:
            raise fault(f"write {self.name}", "", too_large(max_bytes))
        return data

    def dump(self, value: Any, exclude_none: bool = False) -> Any:
        """The JSON of `value`, as plain dicts and lists."""
        form = self.body(value)
        if exclude_none:
            return orjson.loads(orjson.dumps(_without_none(form), _wire_form_without_none))
        return orjson.loads(orjson.dumps(form, wire_form, self._options))

    def core_schema(self) -> CoreSchema:
        """Has pydantic call us, so that no flag of an outer model changes the wire's rules."""

        def serialise(value: Any, select: Validate, info: core.SerializationInfo) -> Any:
            if type(value) not in self.classes:
                # This tells a user's union to try its next member.
                raise PydanticSerializationUnexpectedValue(f"expected {self.name}")
            data = self.dump(value, info.exclude_none)
            return data if info.include is None and info.exclude is None else select(data)

        writer = core.wrap_serializer_function_ser_schema(
            serialise, schema=core.any_schema(), info_arg=True
        )
        return core.no_info_plain_validator_function(self.read, serialization=writer)

    def json_schema(self) -> dict[str, Any]:
        from ..contract.description import describe
        from ..contract.json_schema import inline_schema

        return inline_schema(type_name(self.shape), describe(self.shape))


def too_large(max_bytes: int) -> str:
    return f"over the limit of {max_bytes} bytes"


def not_json(error: orjson.JSONDecodeError, with_line: bool = True) -> str:
    """orjson's `msg` is fixed text; only its `doc` holds the input."""
    if error.doc.startswith("\ufeff"):  # Not every orjson says so.
        return "not JSON: it starts with a byte order mark (BOM)"
    line = f"line {error.lineno}, " if with_line and error.lineno > 1 else ""
    return f"not JSON: {error.msg} at {line}column {error.colno}"


def _size(text: JsonText, max_bytes: int) -> int:
    if not isinstance(text, str):
        return memoryview(text).nbytes
    if text.isascii() or len(text) > max_bytes:
        return len(text)
    return len(text.encode(errors="surrogatepass"))


def _without_none(form: Any) -> Any:
    if type(form) is not dict:
        return form
    return {key: _without_none(value) for key, value in form.items() if value is not None}


def _wire_form_without_none(model: Any) -> Any:
    return _without_none(model.__wire__)
