"""Declared shapes to JSON and back. Nothing here knows a frame."""

from . import shapes
from .codec import MAX_FRAME_BYTES, Codec, JsonText, not_json, too_large
from .declare import (
    Defaulted,
    Omit,
    Private,
    StoredAs,
    Tagged,
    Untagged,
    codec_of,
    derived,
    integer,
    raw_object,
    text,
)
from .faults import Unfit
from .json_text import depth_steps, without_bom
from .model import Model, PayloadModel, tags_with_no_model
from .raw import MAX_DEPTH, Payload, RawJson
from .reader import assembler
from .writer import wire_form

__all__ = [
    "MAX_DEPTH",
    "MAX_FRAME_BYTES",
    "Codec",
    "Defaulted",
    "JsonText",
    "Model",
    "Omit",
    "Payload",
    "PayloadModel",
    "Private",
    "RawJson",
    "StoredAs",
    "Tagged",
    "Unfit",
    "Untagged",
    "assembler",
    "codec_of",
    "depth_steps",
    "derived",
    "integer",
    "not_json",
    "raw_object",
    "shapes",
    "tags_with_no_model",
    "text",
    "too_large",
    "wire_form",
    "without_bom",
]
