"""Reads and writes one shape, and turns every failure into a `WireError`."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import orjson
from pydantic_core import ValidationError

from ..errors import mismatch
from .json_text import JsonText, not_json, utf8_size
from .reader import Read, Source, reader
from .shapes import Newtype, Shape, Struct, Union, leaves, type_name
from .unfit import Unfit, checked, explain
from .writer import body_getter, wire_form

MAX_FRAME_BYTES = 16 * 1024 * 1024
"""A city's limit on one message. It also bounds what a parse can allocate."""


class Codec:
    """Reads and writes `shape`, compiling each reader on first use.

    `level` is how many objects enclose it in a frame, which count toward the limit on depth.
    """

    def __init__(self, shape: Shape, level: int = 0, source: Source = Source.FRAME) -> None:
        self.shape = shape
        self.name = shape.cls.__name__ if isinstance(shape, Newtype) else type_name(shape)
        self.body = body_getter(shape)
        sorted_keys = isinstance(shape, Struct) and shape.sorted_keys
        self.key_order = orjson.OPT_SORT_KEYS if sorted_keys else None
        self.level = level
        self._source = source
        self._action = f"read {self.name}"

    @cached_property
    def classes(self) -> frozenset[Any]:
        """The models that have this shape; none for a scalar."""
        if isinstance(self.shape, Union):
            return frozenset(variant.cls for variant in leaves(self.shape))
        return frozenset([self.shape.cls] if isinstance(self.shape, Struct | Newtype) else [])

    @cached_property
    def _read_parsed(self) -> Read:
        return reader(self.shape, self._source, self.level)

    @cached_property
    def _read_python(self) -> Read:
        return reader(self.shape, Source.PYTHON, self.level)

    @cached_property
    def decode(self) -> Callable[[JsonText, int], Any]:
        """`decode(text, max_bytes)` reads JSON text by the wire's rules."""
        # A closure, because looking these up would be a tenth of a small frame's time.
        read, loads = self._read_parsed, orjson.loads

        def decode(text: JsonText, max_bytes: int) -> Any:
            try:
                # No item of a str or a memoryview takes over 8 bytes, so short text needs no count.
                if len(text) * 8 > max_bytes and utf8_size(text, max_bytes) > max_bytes:
                    raise Unfit(too_large(max_bytes))
                return read(loads(text))
            except (ValidationError, Unfit) as failure:
                unfit = explain(self.shape, failure)
            except orjson.JSONDecodeError as error:
                unfit = Unfit(not_json(error))
            except (TypeError, ValueError):
                unfit = Unfit("expected JSON as str, bytes, bytearray or memoryview")
            for builtin in (str, bytes, bytearray):  # orjson takes no subclass of these.
                if isinstance(text, builtin) and type(text) is not builtin:
                    return decode(builtin().join([text]), max_bytes)  # type: ignore[list-item]
            raise mismatch(self._action, unfit.path, unfit.cause)

        return decode

    def read_parsed(self, value: Any) -> Any:
        """Read what `orjson.loads` gave. The result keeps parts of it, so don't change it after."""
        return checked(self._action, self.shape, self._read_parsed, value)

    def read(self, value: Any) -> Any:
        """Read any Python value, as a constructor would."""
        return checked(self._action, self.shape, self._read_python, value)

    def encode(self, value: Any, max_bytes: int) -> bytes:
        """The JSON of `value`, in UTF-8."""
        return write(value, self.body(value), max_bytes, self.key_order)

    def dump(self, value: Any) -> Any:
        """The JSON of `value`, as plain dicts and lists."""
        return orjson.loads(orjson.dumps(self.body(value), wire_form, self.key_order))


def write(value: Any, form: Any, max_bytes: int, key_order: int | None = None) -> bytes:
    """The bytes of `form`, which is the shallow JSON of `value`, if they are within the limit."""
    data = orjson.dumps(form, wire_form, key_order)
    if len(data) > max_bytes:
        raise mismatch(f"write {type(value).__name__}", "", too_large(max_bytes))
    return data


def too_large(max_bytes: int) -> str:
    """The cause to give for text that is over a limit."""
    return f"over the limit of {max_bytes} bytes"
