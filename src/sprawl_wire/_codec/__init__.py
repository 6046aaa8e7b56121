"""Declared shapes to JSON and back. Nothing here knows a frame.

This is how one frame goes through. Take `{"delta":{"run":"…","increment":{"said":"Hi"}}}`.

On import, `declare` walks the annotations of `Delta` into a `shapes.Struct`, and its class gets a
`layout.Layout`, which adds its tag. `ServerFrame` becomes a `shapes.Union` of such variants.

To read it, `Codec.decode` checks its size and has orjson parse it. The union's function from
`reader` takes the one key, `delta`, and hands the body to that variant's reader. There a
pydantic-core validator checks each field, and calls the reader of `Increment` in the same way. The
dict that it gives becomes the new model's `__dict__` (`instances`). If anything does not fit,
`unfit` says where and why, and the caller gets a `WireError` that holds no input.

To write it, `writer` wraps that `__dict__` in its tag, and orjson writes the result. It calls back
for each model inside, such as the `Said`. Untyped JSON (`raw`) is copied in as text.

The rest serves pydantic's own interface: `model` has a model's methods, `in_pydantic` and
`validators` make our types work in a user's models, `selection` applies the options of a dump, and
`json_schema` describes what is accepted.
"""

from typing import TYPE_CHECKING

from . import shapes
from .codec import MAX_FRAME_BYTES, Codec, too_large, write
from .declare import (
    Defaulted,
    Omit,
    Private,
    RawObject,
    StoredAs,
    Tagged,
    Untagged,
    codec_of,
    derived,
    integer,
    text,
)
from .json_schema import json_schema
from .json_text import JsonText, depth_steps, not_json, utf8_size, without_bom
from .model import Model, PayloadModel, tags_with_no_model
from .raw import MAX_DEPTH, Payload, RawJson, text_at
from .unfit import unknown_key

if TYPE_CHECKING:
    from typing import Annotated as Named
else:
    from .declare import Named

__all__ = [
    "MAX_DEPTH",
    "MAX_FRAME_BYTES",
    "Codec",
    "Defaulted",
    "JsonText",
    "Model",
    "Named",
    "Omit",
    "Payload",
    "PayloadModel",
    "Private",
    "RawJson",
    "RawObject",
    "StoredAs",
    "Tagged",
    "Untagged",
    "codec_of",
    "depth_steps",
    "derived",
    "integer",
    "json_schema",
    "not_json",
    "shapes",
    "tags_with_no_model",
    "text",
    "text_at",
    "too_large",
    "unknown_key",
    "utf8_size",
    "without_bom",
    "write",
]
