"""Findings about a struct's keys: which there are, their order, and when each may be absent."""

from collections.abc import Iterator

from .description import FieldEntry, StructType, is_required, notation
from .edits import in_sequence
from .findings import Effect, Finding


def key_findings(name: str, old: StructType, new: StructType) -> Iterator[Finding]:
    was, now = by_key(old), by_key(new)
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
        old_reader = Effect.REFUSES if is_required(was[key]) else _unknown(old, now[new_key])
        new_reader = Effect.REFUSES if is_required(now[new_key]) else _unknown(new, was[key])
        yield Finding("field-renamed", f"{name}.{key}", f"now {new_key}", old_reader, new_reader)
    if edits.reordered:
        detail = f"now {', '.join(now)}"
        yield Finding("fields-reordered", name, detail, Effect.READS, Effect.READS, bytes_only=True)
    if old["closed"] != new["closed"]:
        detail = f"unknown keys are now {'refused' if new['closed'] else 'ignored'}"
        yield Finding("unknown-keys-changed", name, detail, Effect.READS, Effect.READS)


def presence_findings(place: str, old: FieldEntry, new: FieldEntry) -> Iterator[Finding]:
    """At most one, since making a field optional or omitted also gives it a default."""
    if _nullable(old) != _nullable(new):
        id = "nullability-changed"
    elif old.get("omit") != new.get("omit"):
        id = "omission-changed"
    elif _default(old) != _default(new):
        id = "default-changed"
    else:
        return
    old_reader, new_reader = _reading(old, written_as=new), _reading(new, written_as=old)
    bytes_only = id == "omission-changed" and old_reader is new_reader is Effect.READS
    detail = f"{notation(old)} -> {notation(new)}"
    yield Finding(id, place, detail, old_reader, new_reader, bytes_only=bytes_only)


def by_key(struct: StructType) -> dict[str, FieldEntry]:
    return {field["key"]: field for field in struct["fields"]}


def _unknown(reader: StructType, written: FieldEntry) -> Effect:
    if not reader["closed"]:
        return Effect.LOSES
    return Effect.MAY_REFUSE if written.get("omit") else Effect.REFUSES


def _absent(expected: FieldEntry) -> Effect:
    return Effect.REFUSES if is_required(expected) else Effect.DEFAULTS


def _reading(reader: FieldEntry, written_as: FieldEntry) -> Effect:
    if not written_as.get("omit"):
        null_refused = _nullable(written_as) and not _nullable(reader)
        return Effect.MAY_REFUSE if null_refused else Effect.READS
    if is_required(reader):
        return Effect.MAY_REFUSE
    return Effect.READS if _default(reader) == _default(written_as) else Effect.LOSES


def _nullable(field: FieldEntry) -> bool:
    return field["type"].endswith("?")


def _default(field: FieldEntry) -> object:
    return is_required(field), field.get("default"), field.get("default_by")
