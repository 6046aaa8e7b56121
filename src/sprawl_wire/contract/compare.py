"""Compares two contracts. Their types are left to `compare_types`."""

from collections.abc import Iterator
from dataclasses import replace

from .compare_types import TypeComparison
from .findings import MAY_REFUSE, READS, REFUSES, ChangeClass, Effect, Finding, in_sequence
from .snapshot import SIDES, Contract, Limits, Stored

TYPE_OF_TABLE = {"commands": "Command", "queries": "Query", "event_kinds": "EventKind"}


def diff(old: Contract, new: Contract) -> list[Finding]:
    """A finding for each edit that turns `old` into `new`. An empty list means no change."""
    findings = _wire_findings(old, new)
    # An edit to a type that frames and payloads share is reported once, for the wire.
    on_the_wire = {(finding.id, finding.place) for finding in findings}
    return findings + [f for f in _package_findings(old, new) if (f.id, f.place) not in on_the_wire]


def _wire_findings(old: Contract, new: Contract) -> list[Finding]:
    findings, tables = [], {}
    if old["wire_v"] != new["wire_v"]:
        detail, class_ = f"{old['wire_v']} -> {new['wire_v']}", ChangeClass.VERSION
        findings.append(Finding("wire-version-changed", "WIRE_V", detail, REFUSES, REFUSES, class_))
    for table, name in TYPE_OF_TABLE.items():
        was, now = old["names"].get(table, []), new["names"].get(table, [])
        tables[name] = set(now) - set(was), set(was) - set(now)
        edits, class_ = in_sequence(was, now), ChangeClass.NAMES
        findings += edits.findings("name", name, class_)
        if edits.reordered:
            detail = "the same names in another order"
            findings.append(Finding("names-reordered", name, detail, READS, READS, class_))
    if not findings and old["schema_hash"] != new["schema_hash"]:
        findings.append(_unexplained("schema_hash"))

    types = TypeComparison(old["description"], new["description"], tables)
    for side in SIDES.values():
        findings += types.compare(side.name, side.name, side.name)
    same_shapes = old["shape_digest"] == new["shape_digest"]
    if not findings and not (same_shapes and old["description"] == new["description"]):
        findings.append(_unexplained("shape_digest"))
    return findings


def _unexplained(digest: str) -> Finding:
    detail = "it differs and no edit explains that; was the file changed by hand?"
    return Finding("digest-changed", digest, detail, REFUSES, REFUSES)


def _package_findings(old: Contract, new: Contract) -> Iterator[Finding]:
    """Compares what is stored, and the limits. A file of format 1 has neither, so gives none."""
    findings: list[Finding] = []
    if "stored" in old and "stored" in new:
        findings += _stored(old["stored"], new["stored"])
    if "limits" in old and "limits" in new:
        findings += _limits(old["limits"], new["limits"])
    return (replace(finding, class_=ChangeClass.PACKAGE) for finding in findings)


def _stored(old: Stored, new: Stored) -> Iterator[Finding]:
    formats = old["record_format"], new["record_format"]
    yield from _maximum("record-format-changed", "RECORD_FORMAT", *formats)

    was, now = old["payloads"], new["payloads"]
    for kind in sorted(now.keys() - was.keys()):
        yield Finding("payload-typed", kind, f"now {now[kind]}", READS, MAY_REFUSE)
    for kind in sorted(was.keys() - now.keys()):
        yield Finding("payload-untyped", kind, f"was {was[kind]}", MAY_REFUSE, READS)
    types = TypeComparison(old["description"], new["description"], tables={})
    for kind in sorted(was.keys() & now.keys()):
        for finding in types.compare(kind, was[kind], now[kind]):
            if finding.id != "fields-reordered":  # A payload's keys are written sorted.
                yield finding


def _limits(old: Limits, new: Limits) -> Iterator[Finding]:
    was, now = set(old["wire_versions"]), set(new["wire_versions"])
    if was != now:
        detail = f"{sorted(was)} -> {sorted(now)}"
        effects = _reads_if(was >= now), _reads_if(now >= was)
        yield Finding("wire-versions-changed", "SPOKEN_VERSIONS", detail, *effects)
    for limit in ("max_frame_bytes", "max_depth"):
        yield from _maximum("limit-changed", limit.upper(), old[limit], new[limit])


def _maximum(id: str, place: str, old: int, new: int) -> Iterator[Finding]:
    """The finding for a number that is the most that a reader accepts."""
    if old != new:
        yield Finding(id, place, f"{old} -> {new}", _reads_if(old > new), _reads_if(new > old))


def _reads_if(takes_all: bool) -> Effect:
    return READS if takes_all else MAY_REFUSE
