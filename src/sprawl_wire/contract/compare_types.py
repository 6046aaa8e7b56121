"""Compares two shape descriptions, walking them side by side from the frames down.

It follows tags and keys, not type names. So a type that only a new tag reaches is no finding of
its own, and a change to a shared type is found once.
"""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from .description import (
    Definition,
    Description,
    FieldEntry,
    IntegerType,
    StructType,
    TextType,
    UnionType,
    is_required,
    notation,
    peel,
    variants_of,
)
from .findings import MAY_REFUSE, READS, REFUSES, ChangeClass, Effect, Finding, in_sequence, in_set

Names: TypeAlias = set[str]


class TypeComparison:
    """`tables` has the names that each type's name table gained and lost. `diff` reports those."""

    def __init__(
        self, old: Description, new: Description, tables: Mapping[str, tuple[Names, Names]]
    ) -> None:
        self._old = old
        self._new = new
        self._tables = tables
        self._seen: set[tuple[str | None, str, str]] = set()

    def compare(self, place: str, old: str, new: str) -> Iterator[Finding]:
        """The type at `place` was `old` and is `new`."""
        if not self._is_first(place, old, new):
            return
        (old_layer, old_inner), (new_layer, new_inner) = peel(old), peel(new)
        was, now = self._old.get(old), self._new.get(new)
        detail = f"{old} -> {new}"
        if old_layer == new_layer != "named":
            yield from self.compare(place, old_inner, new_inner)
        elif _is_raw(was) and not _is_raw(now):
            yield Finding("raw-typed", place, detail, READS, MAY_REFUSE, ChangeClass.REFINEMENT)
        elif _is_raw(now) and not _is_raw(was):
            yield Finding("typed-made-raw", place, detail, MAY_REFUSE, READS)
        elif was is None or now is None or was["kind"] != now["kind"]:
            yield Finding("type-changed", place, detail, MAY_REFUSE, MAY_REFUSE)
        elif was["kind"] == "pair" and now["kind"] == "pair":
            for items in zip(was["items"], now["items"], strict=True):
                yield from self.compare(place, *items)
        else:
            yield from self._same_kind(place, old, new)

    def _is_first(self, place: str | None, old: str, new: str) -> bool:
        """Whether these two types are yet to be compared at `place`. None stands for anywhere."""
        first = (place, old, new) not in self._seen
        self._seen.add((place, old, new))
        return first

    def _same_kind(self, place: str, old: str, new: str) -> Iterator[Finding]:
        renamed = old not in self._new and new not in self._old
        # An edit to a type is placed at the type. A swap for another type is placed at the field.
        swapped = old != new and not renamed
        place = place if swapped else new
        if not swapped and not self._is_first(None, old, new):
            return
        findings = list(self._definitions(place, self._old[old], self._new[new]))
        if renamed or (swapped and not findings):
            detail = f"{old} -> {new}"
            yield Finding("type-renamed", place, detail, READS, READS, ChangeClass.REFINEMENT)
        yield from findings

    def _definitions(self, place: str, old: Any, new: Any) -> Iterator[Finding]:
        match old["kind"]:
            case "struct":
                yield from self._structs(place, old, new)
            case "union":
                yield from self._unions(place, old, new)
            case "words":
                yield from self._names("word", place, set(old["words"]), set(new["words"]))
            case "integer" if old != new:
                detail = f"{_range(old)} -> {_range(new)}"
                yield Finding("range-changed", place, detail, _holds(old, new), _holds(new, old))
            case "text" if old != new:
                detail = f"{old['pattern'] or 'any text'} -> {new['pattern'] or 'any text'}"
                yield Finding("pattern-changed", place, detail, _takes_all(old), _takes_all(new))
            case "json" if old != new:
                detail = f"{old['holds']} -> {new['holds']}"
                yield Finding("type-changed", place, detail, MAY_REFUSE, MAY_REFUSE)

    def _structs(self, name: str, old: StructType, new: StructType) -> Iterator[Finding]:
        yield from _key_findings(name, old, new)
        now = _by_key(new)
        for key, field in _by_key(old).items():
            if key in now:
                place = f"{name}.{key}"
                yield from _presence_findings(place, field, now[key])
                types = field["type"].removesuffix("?"), now[key]["type"].removesuffix("?")
                yield from self.compare(place, *types)

    def _unions(self, name: str, old: UnionType, new: UnionType) -> Iterator[Finding]:
        was, now = variants_of(old), variants_of(new)
        yield from self._names("arm", name, set(was), set(now))
        for tag in sorted(was.keys() & now.keys()):
            place, old_body, new_body = f"{name}.{tag}", was[tag], now[tag]
            detail = f"{old_body or 'bare'} -> {new_body or 'bare'}"
            if (old_body is None) != (new_body is None):
                yield Finding("arm-form-changed", place, detail, REFUSES, REFUSES)
            elif tag in old["passed"] and tag in new["typed"]:
                effect = READS if new_body is None else MAY_REFUSE
                yield Finding("arm-typed", place, detail, READS, effect, ChangeClass.REFINEMENT)
            elif tag in old["typed"] and tag in new["passed"]:
                yield Finding("arm-untyped", place, detail, MAY_REFUSE, READS)
            elif old_body is not None and new_body is not None:
                yield from self.compare(place, old_body, new_body)

    def _names(self, noun: str, owner: str, old: Names, new: Names) -> Iterator[Finding]:
        came, went = new - old, old - new
        gained, lost = self._tables.get(owner, (set(), set()))
        if owner == "Answer" and "Query" in self._tables:
            # Nothing states which answer is whose. A new query may bring one of any name.
            new_queries, lost_queries = self._tables["Query"]
            gained = came if len(came) <= len(new_queries) else _named_for(came, new_queries)
            lost = _named_for(went, lost_queries)
            yield from in_set(gained, lost).findings(noun, owner, ChangeClass.NAMES)
        yield from in_set(came - gained, went - lost).findings(noun, owner, ChangeClass.SHAPE)


def _named_for(answers: Names, queries: Names) -> Names:
    """The answer tags that are named after these queries, as `endpoints` is for `endpoint_view`."""
    return {tag for tag in answers if any(tag.removesuffix("s") in query for query in queries)}


def _is_raw(definition: Definition | None) -> bool:
    return definition is not None and definition["kind"] == "json"


def _range(integer: IntegerType) -> str:
    return f"{integer['least']} to 2^{integer['bits']}-1"


def _holds(reader: IntegerType, writer: IntegerType) -> Effect:
    wider = reader["least"] <= writer["least"] and reader["bits"] >= writer["bits"]
    return READS if wider else MAY_REFUSE


def _takes_all(reader: TextType) -> Effect:
    return READS if reader["pattern"] is None else MAY_REFUSE


def _key_findings(name: str, old: StructType, new: StructType) -> Iterator[Finding]:
    was, now = _by_key(old), _by_key(new)
    edits = in_sequence(list(was), list(now), lambda a, b: was[a]["type"] == now[b]["type"])
    for key in edits.added:
        field = now[key]
        place = f"{name}.{key}"
        yield Finding("field-added", place, notation(field), _unknown(old, field), _absent(field))
    for key in edits.removed:
        field = was[key]
        place = f"{name}.{key}"
        yield Finding("field-removed", place, notation(field), _absent(field), _unknown(new, field))
    for key, new_key in edits.renamed.items():
        old_reader = REFUSES if is_required(was[key]) else _unknown(old, now[new_key])
        new_reader = REFUSES if is_required(now[new_key]) else _unknown(new, was[key])
        yield Finding("field-renamed", f"{name}.{key}", f"now {new_key}", old_reader, new_reader)
    if edits.reordered:
        detail = f"now {', '.join(now)}"
        yield Finding("fields-reordered", name, detail, READS, READS, bytes_only=True)
    if old["closed"] != new["closed"]:
        detail = f"unknown keys are now {'refused' if new['closed'] else 'ignored'}"
        yield Finding("unknown-keys-changed", name, detail, READS, READS)


def _presence_findings(place: str, old: FieldEntry, new: FieldEntry) -> Iterator[Finding]:
    """At most one finding, since making a field optional or omitted also gives it a default."""
    if _nullable(old) != _nullable(new):
        id = "nullability-changed"
    elif old.get("omit") != new.get("omit"):
        id = "omission-changed"
    elif _default(old) != _default(new):
        id = "default-changed"
    else:
        return
    old_reader, new_reader = _reading(old, written_as=new), _reading(new, written_as=old)
    bytes_only = id == "omission-changed" and old_reader is new_reader is READS
    detail = f"{notation(old)} -> {notation(new)}"
    yield Finding(id, place, detail, old_reader, new_reader, bytes_only=bytes_only)


def _by_key(struct: StructType) -> dict[str, FieldEntry]:
    return {field["key"]: field for field in struct["fields"]}


def _unknown(reader: StructType, written: FieldEntry) -> Effect:
    if not reader["closed"]:
        return Effect.LOSES
    return MAY_REFUSE if written.get("omit") else REFUSES


def _absent(expected: FieldEntry) -> Effect:
    return REFUSES if is_required(expected) else Effect.DEFAULTS


def _reading(reader: FieldEntry, written_as: FieldEntry) -> Effect:
    if not written_as.get("omit"):
        null_refused = _nullable(written_as) and not _nullable(reader)
        return MAY_REFUSE if null_refused else READS
    if is_required(reader):
        return MAY_REFUSE
    return READS if _default(reader) == _default(written_as) else Effect.LOSES


def _nullable(field: FieldEntry) -> bool:
    return field["type"].endswith("?")


def _default(field: FieldEntry) -> object:
    return is_required(field), field.get("default"), field.get("default_by")
