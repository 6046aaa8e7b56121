"""Declared shapes to JSON and back. Nothing here knows a frame."""

from .codec import MAX_FRAME_BYTES, Codec, JsonText
from .declare import Defaulted, Omit, Private, Tagged, codec_of, derived, integer, raw_object, text
from .model import Model, untyped
from .raw import MAX_DEPTH, Payload, RawJson
from .reader import assembler

__all__ = [
    "MAX_DEPTH",
    "MAX_FRAME_BYTES",
    "Codec",
    "Defaulted",
    "JsonText",
    "Model",
    "Omit",
    "Payload",
    "Private",
    "RawJson",
    "Tagged",
    "assembler",
    "codec_of",
    "derived",
    "integer",
    "raw_object",
    "text",
    "untyped",
]
