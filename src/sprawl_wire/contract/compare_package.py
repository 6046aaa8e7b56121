"""Compares the parts of two contracts that are not the wire: what is stored, and the limits."""

from collections.abc import Iterator
from dataclasses import replace

from .compare_types import TypeComparison
from .findings import ChangeClass, Effect, Finding
from .snapshot import Contract, Limits, Stored


def package_findings(old: Contract, new: Contract) -> Iterator[Finding]:
    """A part that either contract lacks, as one of format 1 does, gives no finding."""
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
        yield Finding("payload-typed", kind, f"now {now[kind]}", Effect.READS, Effect.MAY_REFUSE)
    for kind in sorted(was.keys() - now.keys()):
        yield Finding("payload-untyped", kind, f"was {was[kind]}", Effect.MAY_REFUSE, Effect.READS)
    types = TypeComparison(old["description"], new["description"], name_edits={})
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
    """For a number above which a reader refuses."""
    if old != new:
        yield Finding(id, place, f"{old} -> {new}", _reads_if(old > new), _reads_if(new > old))


def _reads_if(takes_all: bool) -> Effect:
    return Effect.READS if takes_all else Effect.MAY_REFUSE
