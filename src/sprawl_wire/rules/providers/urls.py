"""A base URL, sliced as a city slices it: nothing is percent-decoded, and ports stay as typed."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ..._codec import codec_of
from ...errors import invalid
from ...frames.hosts import KnownFace, KnownHost, KnownHostsAnswer
from ...frames.scalars import DialectKind
from ..text import CONTROLS, SURROGATES, WHITE_SPACE, ascii_lower, pieces, trim, whole_number
from .credentials import has_key_shape, has_random_run, names_a_secret, reads_as_credential
from .hosts import Place, is_host_name, is_ipv6_address, place_of
from .presets import BUILT_IN_PRESETS, Presets

CALL_PATHS = {
    DialectKind.ANTHROPIC: "/messages",
    DialectKind.OPEN_AI: "/chat/completions",
    DialectKind.OPEN_AI_RESPONSES: "/responses",
}

_FACE = codec_of(DialectKind)
_CALL_PIECES = {face: pieces(path) for face, path in CALL_PATHS.items()}
_has_unfit_character = re.compile(f"[{WHITE_SPACE}{CONTROLS}{SURROGATES}]").search
_has_placeholder = re.compile("[{}<>]").search
_LAST_PORT = 65535
_KEY_GOES_ELSEWHERE = "Take it out, and give the key as a reference in the form secret:realm/name."


@dataclass(frozen=True, slots=True)
class BaseUrl:
    """A normalised URL, the dialect that it speaks, and whether it is on this machine."""

    url: str = field(repr=False)
    face: DialectKind
    local: bool


class UrlParts(NamedTuple):
    """The pieces of a URL. Any text can be sliced, so that a stored URL is never refused."""

    scheme: str | None
    authority: str
    path: str
    suffix: str

    @property
    def origin(self) -> tuple[str | None, str]:
        return self.scheme, self.authority

    @property
    def host(self) -> str:
        return self.host_and_port()[0]

    @property
    def place(self) -> Place:
        return place_of(self.host)

    @property
    def local(self) -> bool:
        return self.place is Place.THIS_MACHINE

    def host_and_port(self) -> tuple[str, str | None]:
        if self.authority.startswith("["):
            host, closed, rest = self.authority[1:].partition("]")
            return host if closed else "", rest[1:] if rest.startswith(":") else None
        host, colon, port = self.authority.partition(":")
        return (host, port) if colon and ":" not in port else (self.authority, None)


def slice_url(text: str) -> UrlParts:
    """The scheme and the authority come in lower case."""
    scheme, marked, rest = text.partition("://")
    head, suffix = _cut_suffix(rest if marked else text)
    authority, slash, path = head.partition("/")
    lowered = ascii_lower(scheme) if marked else None
    return UrlParts(lowered, ascii_lower(authority), slash + path, suffix)


def normalise_url(text: str, face: DialectKind, *, presets: Presets = BUILT_IN_PRESETS) -> BaseUrl:
    """The URL that a city would call for `text`.

    A pasted call path, such as `/chat/completions`, is cut off and decides the dialect.

    Raises:
        WireError: `E_CONFIG_INVALID` if it carries a credential, or no request could reach it.
    """
    text = trim(text)
    parts = slice_url(text)
    if problem := _text_problem(text, parts) or _host_problem(parts):
        raise invalid("use the base URL", "/base_url", *problem)
    local = parts.local
    path, pasted_face = _without_call_paths(parts.path)
    face = pasted_face or _FACE.read(face)
    if not path and not parts.suffix:
        path = presets.default_path(parts.host, face)
    scheme = parts.scheme or ("http" if local else "https")
    return BaseUrl(f"{scheme}://{parts.authority}{path}{parts.suffix}", face, local)


def answer_known_hosts(*, presets: Presets = BUILT_IN_PRESETS) -> KnownHostsAnswer:
    """The answer to `KnownHosts`: the preset table's hosts in order, with each dialect's base URL.

    Raises:
        WireError: `E_CONFIG_INVALID` if a table of your own has a host that is no host.
    """
    hosts = []
    for host, row in presets.hosts.items():
        bases = [normalise_url(host, listed.face, presets=presets) for listed in row.faces]
        faces = tuple(KnownFace(dialect=base.face, base_url=base.url) for base in bases)
        hosts.append(KnownHost(host=host, faces=faces))
    return KnownHostsAnswer(hosts=tuple(hosts))


def request_url(base_url: str, path: str) -> str:
    """`path` goes before the query. A fragment is never sent."""
    head, mark, query = base_url.partition("#")[0].partition("?")
    return f"{head.rstrip('/')}{path}{mark}{query}"


def _cut_suffix(text: str) -> tuple[str, str]:
    head, mark, tail = text.partition("?" if "?" in text else "#")
    return head, mark + tail


def _without_call_paths(path: str) -> tuple[str, DialectKind | None]:
    kept, named = pieces(path), None
    while face := _face_at_end_of(kept):
        del kept[-len(_CALL_PIECES[face]) :]
        named = named or face
    return "/".join(["", *kept]), named


def _face_at_end_of(path: list[str]) -> DialectKind | None:
    for face, ending in _CALL_PIECES.items():
        if path[-len(ending) :] == ending:
            return face
    return None


def _text_problem(text: str, parts: UrlParts) -> tuple[str, str] | None:
    """The cause and the recovery, if the URL would leak a key or was mistyped."""
    if parts.scheme not in (None, "http", "https"):
        return "its scheme is not http or https", "Start it with https:// or http://."
    if "@" in parts.authority:
        return "it has a user name or password before the host", _KEY_GOES_ELSEWHERE
    if parts.suffix and _carries_credential(parts.suffix):
        return "its query or fragment carries a credential", _KEY_GOES_ELSEWHERE
    # Lower-casing can make a key shape, and the result must normalise to itself.
    if has_key_shape(text) or has_key_shape(parts.authority):
        return "it holds what looks like a key", _KEY_GOES_ELSEWHERE
    # Piece by piece, since a whole model name such as Mixtral-8x7B-Instruct can look random.
    if has_random_run(re.sub("[/-]", " ", parts.path)):
        return "its path holds what looks like a key", _KEY_GOES_ELSEWHERE
    if _has_unfit_character(text):
        return "it holds white space or a control character", "Remove or escape that."
    if "#" in parts.authority or "#" in parts.path:
        return "it has a # before its ?", "Put the query first, or remove the fragment."
    if _has_placeholder(parts.path):
        return "its path has a placeholder in { } or < >", "Fill in your own value."
    return None


def _host_problem(parts: UrlParts) -> tuple[str, str] | None:
    host, port = parts.host_and_port()
    if not host:
        return "it has no host", "Name one, such as api.example.test or [::1]."
    if parts.scheme is None and host in ("http", "https"):
        return "its scheme is not followed by ://", "Start it with https:// or http://."
    if port is not None and whole_number(port, _LAST_PORT) is None:
        return f"its port is not a number up to {_LAST_PORT}", "Fix the port, or leave it out."
    if not parts.authority.startswith("["):
        if not is_host_name(host):
            recovery = "Use letters, digits, - _ and dots, or an IPv6 address in brackets."
            return "its host has a character that no host name has", recovery
    elif not is_ipv6_address(host):
        return "its brackets hold no IPv6 address", "Write one with no zone, as [::1]."
    elif port is None and parts.authority != f"[{host}]":
        return "something other than a port follows its ]", "Write one such as [::1]:8080."
    return None


def _carries_credential(suffix: str) -> bool:
    pairs = (piece.partition("=") for piece in set(re.split("[&#]", suffix.lstrip("?#"))))
    return any(
        names_a_secret(name) or reads_as_credential(name) or reads_as_credential(value)
        for name, _, value in pairs
    )
