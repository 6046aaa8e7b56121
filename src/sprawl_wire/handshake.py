"""The version, the schema hash, and the two frames that compare them."""

from collections.abc import Iterable, Mapping
from functools import cache

from blake3 import blake3

from .errors import ErrorCode, WireError, invalid, mismatch
from .frames import names
from .frames.envelope import ClientFrame, Hello, ServerFrame, Welcome
from .frames.refusal import Refusal

WIRE_V = 82
"""The version of sprawling's wire that these shapes follow."""

SPOKEN_VERSIONS = tuple(sorted({WIRE_V, *range(79, 84)}))
"""The versions that we accept in a handshake. Each of them must have exactly these shapes."""

NAME_TABLES: Mapping[str, Iterable[str]] = {
    "commands": names.COMMANDS,
    "queries": names.QUERIES,
    "event_kinds": names.EventKind,
}
_PREFIXES = {"commands": "C", "queries": "Q", "event_kinds": "E"}
_START = "A client starts with hello, and a city with welcome."


def schema_hash(wire_v: int = WIRE_V) -> str:
    """The hash that a city of version `wire_v` expects. It covers names, not shapes.

    Raises:
        WireError: if this library does not speak that version.
    """
    if type(wire_v) is not int or wire_v not in SPOKEN_VERSIONS:
        raise mismatch(
            "shake hands",
            "/wire_v",
            "this library does not speak that version",
            f"Use one of {', '.join(map(str, SPOKEN_VERSIONS))}.",
        )
    return _hash_names(wire_v)


def hello(token: str | None, wire_v: int = WIRE_V) -> Hello:
    """A client's first frame, for a city of version `wire_v`.

    Raises:
        WireError: if this library does not speak that version, or `token` is not text.
    """
    return Hello(wire_v=wire_v, schema_=schema_hash(wire_v), token=token)


def welcome(
    hello: ClientFrame,
    wire_v: int = WIRE_V,
    *,
    token: str | None = None,
    resume_from: int | None = None,
    city: str | None = None,
    epoch: str | None = None,
) -> Welcome:
    """The reply to a client's first frame.

    Like a city, it compares the version and the hash first, and then the token. If you pass no
    `token`, you must check the client's token yourself. An empty `token` admits nobody.

    Raises:
        WireError: `E_CONFIG_INVALID` for a missing or wrong token, and `E_WIRE_MISMATCH` for
            another frame, version or hash. Its `.refusal` is what a city would send.
    """
    if not isinstance(hello, Hello):
        raise mismatch("shake hands", "", f"the first frame is {type(hello).__name__}", _START)
    check_handshake(hello, wire_v)
    # As hashes, so that the time taken says nothing about the token.
    if token is not None and not (hello.token and _digest(hello.token) == _digest(token)):
        cause, recovery = "missing or wrong", "Send the token that the city was given."
        raise invalid("shake hands", "/hello/token", cause, recovery)
    return Welcome(
        wire_v=wire_v, schema_=schema_hash(wire_v), resume_from=resume_from, city=city, epoch=epoch
    )


def check_handshake(hello_or_welcome: ClientFrame | ServerFrame, wire_v: int = WIRE_V) -> None:
    """Raise `WireError` unless the other side's first frame has exactly our version and hash.

    Pass whatever arrived first. If that is a `Refusal`, the error has its code and text.
    """
    ours, frame = schema_hash(wire_v), hello_or_welcome
    if isinstance(frame, Refusal):
        cause = f"the other side refused ({frame})"
        raise WireError(frame.code, "shake hands", "", cause, frame.recovery)
    if not isinstance(frame, Hello | Welcome):
        raise mismatch("shake hands", "", f"the first frame is {type(frame).__name__}", _START)
    if isinstance(frame, Hello):
        tag, client_v, city_v = "hello", frame.wire_v, wire_v
    else:
        tag, client_v, city_v = "welcome", wire_v, frame.wire_v
    # Both causes end in the city's version, where `version_wanted` and other clients look for it.
    if client_v != city_v:
        older = "client" if client_v < city_v else "city"
        cause = f"the {older} is older: the client speaks v{client_v} and the city v{city_v}"
        raise mismatch("shake hands", f"/{tag}/wire_v", cause, f"Upgrade the {older}.")
    if frame.schema_ != ours:
        raise mismatch(
            "shake hands",
            f"/{tag}/schema",
            "the schema hashes differ, so only the names of commands, queries or event kinds do: "
            f"both sides speak v{city_v}",
            "Use a client and a city that follow the same release of sprawling.",
        )


def version_wanted(refusal: Refusal) -> int | None:
    """The version to try next after a city refused our hello, if we speak the city's version."""
    if refusal.code is not ErrorCode.E_WIRE_MISMATCH:
        return None
    return next((v for v in SPOKEN_VERSIONS if refusal.subject.endswith(f"v{v}")), None)


def _digest(token: str) -> bytes:
    return blake3(token.encode(errors="surrogatepass")).digest()


@cache
def _hash_names(wire_v: int) -> str:
    # The recipe reads each name as Rust spells the variant.
    spelled = "".join(
        _PREFIXES[table] + "".join(map(str.capitalize, tag.split("_")))
        for table, tags in NAME_TABLES.items()
        for tag in tags
    )
    return blake3(b"sprawling/wire/" + wire_v.to_bytes(4, "little") + spelled.encode()).hexdigest()
