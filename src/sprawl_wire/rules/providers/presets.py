"""What is known about hosts and models before anyone asks a provider."""

import re
from collections.abc import Iterable, Mapping
from enum import StrEnum, auto
from importlib.resources import files
from typing import Any, NamedTuple, Self

from ..._codec import MAX_FRAME_BYTES, Defaulted, JsonText, Model, RawJson, codec_of, without_bom
from ...frames.scalars import Ceiling, DialectKind, InputKinds, Window, u64
from ...frames.tuning import GenerationSupport
from ..text import ascii_lower, pieces

_NO_SUPPORT_STATED = GenerationSupport()
_MATCHES_NOTHING = "(?!)"
_LEVELS = 6  # The deepest object is at /hosts/0/faces/0/support.


class CeilingKey(StrEnum):
    """The names under which a request's body can hold its ceiling."""

    MAX_TOKENS = auto()
    MAX_COMPLETION_TOKENS = auto()
    MAX_OUTPUT_TOKENS = auto()


class CatalogueRow(Model, frozen=True):
    """One model, by its exact id. Prices are in micro-dollars per million tokens."""

    id: str
    window: Window | None = None
    ceiling: Ceiling | None = None
    input: InputKinds | None = None
    input_price: Defaulted[u64] = 0
    output_price: Defaulted[u64] = 0
    cache_read_price: Defaulted[u64] = 0
    cache_write_price: Defaulted[u64] = 0


class PrefixRow(Model, frozen=True):
    """The models whose ids start alike."""

    id_prefix: str
    window: Window | None = None
    ceiling: Ceiling | None = None
    input: InputKinds | None = None


class FaceRow(Model, frozen=True):
    """One dialect of a host: its path, and the sampling parameters that it takes."""

    face: DialectKind
    path: str
    support: Defaulted[GenerationSupport] = _NO_SUPPORT_STATED


class HostRow(Model, frozen=True):
    host: str
    chat_ceiling_key: Defaulted[CeilingKey] = CeilingKey.MAX_TOKENS
    faces: Defaulted[tuple[FaceRow, ...]] = ()
    models: Defaulted[tuple[PrefixRow, ...]] = ()

    def row_for(self, face: DialectKind) -> FaceRow | None:
        return next((row for row in self.faces if row.face is face), None)


class PresetTables(Model, frozen=True):
    policy_ceiling: Defaulted[Ceiling] = 8192
    catalogue: Defaulted[tuple[CatalogueRow, ...]] = ()
    hosts: Defaulted[tuple[HostRow, ...]] = ()


def _without_notes(value: Any, levels: int) -> Any:
    """A copy with no `note` in its outermost `levels`. JSON has no comments, so notes stand in."""
    if levels and isinstance(value, Mapping):
        return {key: _without_notes(value[key], levels - 1) for key in value if key != "note"}
    if levels and isinstance(value, list | tuple):
        return [_without_notes(row, levels - 1) for row in value]
    return value


class BodyFormat(NamedTuple):
    """What one host expects of a request's body in one dialect."""

    face: DialectKind
    ceiling_key: str
    support: GenerationSupport


class PrefixIndex:
    """Finds the row with the longest prefix of an id. Of two equal rows, the first wins."""

    def __init__(self, rows: Iterable[PrefixRow]) -> None:
        self._rows = {row.id_prefix: row for row in reversed(list(rows))}
        longest_first = sorted(self._rows, key=len, reverse=True)
        self._match = re.compile("|".join([*map(re.escape, longest_first), _MATCHES_NOTHING])).match

    def find(self, model: str) -> PrefixRow | None:
        found = self._match(model)
        return self._rows[found[0]] if found else None


class Presets:
    """A catalogue and a preset table, indexed once. Make one with `of` or `from_json`."""

    def __init__(self, tables: PresetTables) -> None:
        self.policy_ceiling = tables.policy_ceiling
        self.catalogue = {row.id: row for row in reversed(tables.catalogue)}
        self.hosts: dict[str, HostRow] = {}
        for row in tables.hosts:
            self.hosts.setdefault(ascii_lower(row.host), row)
        self._own = {host: PrefixIndex(r.models) for host, r in self.hosts.items() if r.models}
        self._every = PrefixIndex(model for row in tables.hosts for model in row.models)
        self._none = PrefixIndex([])

    @classmethod
    def of(cls, tables: Mapping[str, Any]) -> Self:
        """Load tables in the format of presets.json. Any object in them may have a `note`.

        Raises:
            WireError: `E_WIRE_MISMATCH` for a wrong value, or for any other unknown key.
        """
        return cls(PresetTables.model_validate(_without_notes(tables, _LEVELS)))

    @classmethod
    def from_json(cls, text: JsonText) -> Self:
        """Load tables as `of` does, from the text of a file such as presets.json."""
        text = without_bom(text) if isinstance(text, str | bytes) else text
        return cls.of(codec_of(RawJson).decode(text, MAX_FRAME_BYTES).value())

    def default_path(self, host: str, face: DialectKind) -> str:
        """The path for a URL that was typed with none."""
        row = self.hosts.get(host)
        if row is None or not row.faces:
            return "/v1"
        return "".join(f"/{piece}" for piece in pieces((row.row_for(face) or row.faces[0]).path))

    def prefixes_at(self, host: str, local: bool) -> PrefixIndex:
        """The model rows that apply at a host. A host with no rows may relay to any other host.

        A local host borrows no rows, since its model may share only a name with a hosted model.
        """
        return self._own.get(host, self._none if local else self._every)

    def body_format(self, host: str, face: DialectKind) -> BodyFormat:
        """The ceiling's key and the sampling support at exactly this host."""
        row = self.hosts.get(host)
        if face is DialectKind.OPEN_AI_RESPONSES:
            key = CeilingKey.MAX_OUTPUT_TOKENS
        elif face is DialectKind.OPEN_AI and row:
            key = row.chat_ceiling_key
        else:
            key = CeilingKey.MAX_TOKENS
        listed = row.row_for(face) if row else None
        return BodyFormat(face, str(key), listed.support if listed else _NO_SUPPORT_STATED)


BUILT_IN_PRESETS = Presets.from_json(files(__package__).joinpath("presets.json").read_bytes())
