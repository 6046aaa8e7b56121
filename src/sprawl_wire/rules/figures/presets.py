"""What is known about hosts and models before anyone asks a provider."""

import re
from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any, NamedTuple, Self

from ..._codec import Defaulted, JsonText, Model
from ...frames.figures import FigureFrom, Sent, WindowLine
from ...frames.scalars import Ceiling, DialectKind, InputKinds, Window
from ..text import ascii_lower, pieces


class CatalogueRow(Model, frozen=True):
    id: str
    window: Window | None = None
    ceiling: Ceiling | None = None
    input: InputKinds | None = None


class PrefixRow(Model, frozen=True):
    id_prefix: str
    window: Window | None = None
    ceiling: Ceiling | None = None
    input: InputKinds | None = None


class FacePath(Model, frozen=True):
    face: DialectKind
    path: str


class HostRow(Model, frozen=True):
    host: str
    faces: Defaulted[tuple[FacePath, ...]] = ()
    models: Defaulted[tuple[PrefixRow, ...]] = ()


class PresetTables(Model, frozen=True):
    policy_ceiling: Defaulted[Ceiling] = 8192
    catalogue: Defaulted[tuple[CatalogueRow, ...]] = ()
    hosts: Defaulted[tuple[HostRow, ...]] = ()


class Known(NamedTuple):
    """A row's figures as finished lines, which every answer shares."""

    window: WindowLine | None = None
    ceiling: Sent | None = None
    input: InputKinds | None = None


UNKNOWN = Known()
_NOTHING = "(?!)"  # An empty pattern would match everything.


class PrefixIndex:
    """Finds the row with the longest prefix of an id; the first listed, among equals."""

    def __init__(self, rows: Iterable[PrefixRow]) -> None:
        self._known = {row.id_prefix: _known(row) for row in reversed(list(rows))}
        longest_first = sorted(self._known, key=len, reverse=True)
        self._match = re.compile("|".join([*map(re.escape, longest_first), _NOTHING])).match

    def find(self, model: str) -> Known:
        found = self._match(model)
        return self._known[found[0]] if found else UNKNOWN


class Presets:
    """A catalogue and a preset table, indexed once. Make one with `of` or `from_json`."""

    def __init__(self, tables: PresetTables) -> None:
        hosts = {ascii_lower(row.host): row for row in reversed(tables.hosts)}
        self.policy_ceiling = Sent(tokens=tables.policy_ceiling, from_=FigureFrom.POLICY)
        self.catalogue = {row.id: _known(row) for row in reversed(tables.catalogue)}
        self._faces = {host: row.faces for host, row in hosts.items()}
        self._own = {host: PrefixIndex(row.models) for host, row in hosts.items() if row.models}
        self._every = PrefixIndex(model for row in tables.hosts for model in row.models)
        self._none = PrefixIndex([])

    @classmethod
    def of(cls, tables: Mapping[str, Any]) -> Self:
        return cls(PresetTables.model_validate(dict(tables)))

    @classmethod
    def from_json(cls, text: JsonText) -> Self:
        return cls(PresetTables.model_validate_json(text))

    def default_path(self, host: str, face: DialectKind) -> str:
        """The path for a URL that was typed with none."""
        if not (faces := self._faces.get(host)):
            return "/v1"
        path = next((row.path for row in faces if row.face is face), faces[0].path)
        return "".join(f"/{piece}" for piece in pieces(path))

    def prefixes_at(self, host: str, local: bool) -> PrefixIndex:
        """A relay may serve anyone's models. One on this machine only borrows their names."""
        return self._own.get(host, self._none if local else self._every)


def _known(row: CatalogueRow | PrefixRow) -> Known:
    return Known(
        WindowLine(tokens=row.window, from_=FigureFrom.PRESET) if row.window else None,
        Sent(tokens=row.ceiling, from_=FigureFrom.PRESET) if row.ceiling else None,
        row.input,
    )


BUILT_IN_PRESETS = Presets.from_json(files(__package__).joinpath("presets.json").read_bytes())
