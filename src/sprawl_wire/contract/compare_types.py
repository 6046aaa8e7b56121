"""Walks two descriptions side by side from the frames down.

It follows tags and keys, not type names. So a type that only a new tag reaches is no finding of
its own, and a change to a shared type is found once.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from .compare_fields import by_key, key_findings, presence_findings
from .description import (
    Definition,
    Description,
    IntegerType,
    StructType,
    TextType,
    UnionType,
    peel,
    variants_of,
)
from .edits import Edits, in_set
from .findings import ChangeClass, Effect, Finding

READS, MAY_REFUSE = Effect.READS, Effect.MAY_REFUSE


class TypeComparison:
    """`name_edits` are the edits to each type's name table, which are reported elsewhere."""

    def __init__(self, old: Description, new: Description, name_edits: Mapping[str, Edits]) -> None:
        self._old = old
        self._new = new
        self._name_edits = name_edits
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
        """Whether these two types are yet to be compared at `place`, or with None, anywhere."""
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
                edits = self._not_in_name_table(place, set(old["words"]), set(new["words"]))
                yield from edits.findings("word", place, ChangeClass.SHAPE)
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
        yield from key_findings(name, old, new)
        now = by_key(new)
        for key, field in by_key(old).items():
            if key in now:
                place = f"{name}.{key}"
                yield from presence_findings(place, field, now[key])
                types = field["type"].removesuffix("?"), now[key]["type"].removesuffix("?")
                yield from self.compare(place, *types)

    def _unions(self, name: str, old: UnionType, new: UnionType) -> Iterator[Finding]:
        was, now = variants_of(old), variants_of(new)
        came, went = now.keys() - was.keys(), was.keys() - now.keys()
        if name == "Answer" and (queries := self._name_edits.get("Query")):
            # Nothing states which answer is whose. A new query may bring one of any name.
            new_answers = came if len(came) <= len(queries.came) else _named_for(came, queries.came)
            own = in_set(new_answers, _named_for(went, queries.went))
            yield from own.findings("arm", name, ChangeClass.NAMES)
            edits = in_set(came - own.came, went - own.went)
        else:
            edits = self._not_in_name_table(name, set(was), set(now))
        yield from edits.findings("arm", name, ChangeClass.SHAPE)

        for tag in sorted(was.keys() & now.keys()):
            place, old_body, new_body = f"{name}.{tag}", was[tag], now[tag]
            detail = f"{old_body or 'bare'} -> {new_body or 'bare'}"
            if (old_body is None) != (new_body is None):
                yield Finding("arm-form-changed", place, detail, Effect.REFUSES, Effect.REFUSES)
            elif tag in old["passed"] and tag in new["typed"]:
                effect = READS if new_body is None else MAY_REFUSE
                yield Finding("arm-typed", place, detail, READS, effect, ChangeClass.REFINEMENT)
            elif tag in old["typed"] and tag in new["passed"]:
                yield Finding("arm-untyped", place, detail, MAY_REFUSE, READS)
            elif old_body is not None and new_body is not None:
                yield from self.compare(place, old_body, new_body)

    def _not_in_name_table(self, name: str, old: set[str], new: set[str]) -> Edits:
        came, went = new - old, old - new
        if table := self._name_edits.get(name):
            return in_set(came - table.came, went - table.went)
        return in_set(came, went)


def _named_for(answers: set[str], queries: set[str]) -> set[str]:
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
