"""Compares two contracts: their versions and name tables here, their types in `compare_types`."""

from collections.abc import Iterator

from .compare_package import package_findings
from .compare_types import TypeComparison
from .edits import Edits, in_sequence
from .findings import ChangeClass, Effect, Finding
from .snapshot import SIDES, Contract

TYPE_OF_TABLE = {"commands": "Command", "queries": "Query", "event_kinds": "EventKind"}


def diff(old: Contract, new: Contract) -> list[Finding]:
    """Every edit from `old` to `new`. It is empty only if all that both describe is the same."""
    findings = _wire_findings(old, new)
    # An edit to a type that frames and payloads share is reported once, for the wire.
    on_the_wire = {(finding.id, finding.place) for finding in findings}
    return findings + [f for f in package_findings(old, new) if (f.id, f.place) not in on_the_wire]


def _wire_findings(old: Contract, new: Contract) -> list[Finding]:
    name_edits = {
        type_name: in_sequence(old["names"].get(table, []), new["names"].get(table, []))
        for table, type_name in TYPE_OF_TABLE.items()
    }
    findings = [finding for name, edits in name_edits.items() for finding in _names(name, edits)]
    if old["wire_v"] != new["wire_v"]:
        detail = f"{old['wire_v']} -> {new['wire_v']}"
        findings.insert(0, _refused("wire-version-changed", "WIRE_V", detail, ChangeClass.VERSION))
    if not findings and old["schema_hash"] != new["schema_hash"]:
        findings.append(_unexplained("schema_hash"))

    types = TypeComparison(old["description"], new["description"], name_edits)
    for side in SIDES.values():
        findings += types.compare(side.name, side.name, side.name)
    same_shapes = old["shape_digest"] == new["shape_digest"]
    if not findings and not (same_shapes and old["description"] == new["description"]):
        findings.append(_unexplained("shape_digest"))
    return findings


def _names(type_name: str, edits: Edits) -> Iterator[Finding]:
    yield from edits.findings("name", type_name, ChangeClass.NAMES)
    if edits.reordered:
        detail = "the same names in another order"
        yield Finding(
            "names-reordered", type_name, detail, Effect.READS, Effect.READS, ChangeClass.NAMES
        )


def _refused(id: str, place: str, detail: str, class_: ChangeClass) -> Finding:
    return Finding(id, place, detail, Effect.REFUSES, Effect.REFUSES, class_)


def _unexplained(digest: str) -> Finding:
    detail = "it differs and no edit explains that; was the file changed by hand?"
    return _refused("digest-changed", digest, detail, ChangeClass.SHAPE)
