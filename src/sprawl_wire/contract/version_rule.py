"""What a change asks of WIRE_V and of the package version."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from blake3 import blake3
from pydantic import Field
from typing_extensions import TypedDict

from ..errors import WireError
from .compare import TYPE_OF_TABLE, diff
from .coverage import places_in
from .files import conform, parse, read_bytes
from .findings import ChangeClass, Effect, Finding
from .goldens import rewrite
from .releases import is_break, version_of
from .snapshot import SIDES, Contract

_THEN_UPDATE = "then run `sprawl-wire update`"
_VERSION_FILE = "src/sprawl_wire/_version.py"


class Correction(TypedDict):
    """One finding, against one release, that fixes our own mistake and so keeps WIRE_V."""

    release: str
    id: str
    place: str
    reason: Annotated[str, Field(pattern=r"\S")]


def read_corrections(folder: Path) -> list[Correction]:
    path = folder / "corrections.json"
    return conform(list[Correction], parse(read_bytes(path), path), path) if path.exists() else []


def wire_version_problems(
    baseline: Contract, now: Contract, corrections: list[Correction]
) -> Iterator[str]:
    yield from _variants_that_the_hash_lacks(now)
    was = baseline["wire_v"]
    if now["wire_v"] < was:
        yield f"WIRE_V decreased from {was} to {now['wire_v']}. Put it back, {_THEN_UPDATE}."
    if now["wire_v"] != was:
        return
    findings = diff(baseline, now)
    findings += _unreadable_frames(baseline, findings)
    shape_changes = {(f.id, f.place): f for f in findings if f.class_ is ChangeClass.SHAPE}
    for correction in corrections:
        named = correction["id"], correction["place"]
        if correction["release"] == baseline.get("release") and not shape_changes.pop(named, None):
            yield f"corrections.json: {' at '.join(named)} is not a shape change. Remove it."
    if shape_changes:
        yield (
            f"A shape changed, and WIRE_V is still {was}:\n{_listed([*shape_changes.values()])}\n"
            f"Increase WIRE_V in src/sprawl_wire/handshake.py, {_THEN_UPDATE}. "
            "If this fixes a mistake of ours, list it in corrections.json instead."
        )


def package_version_problems(released: Contract, now: Contract, version: str) -> Iterator[str]:
    release = released.get("release")
    if release is None:
        return
    findings = diff(released, now)
    refinements = [finding for finding in findings if finding.class_ is ChangeClass.REFINEMENT]
    if version_of(version) < version_of(release):
        yield f"The package version {version} is below the release {release}. Increase it."
    elif refinements and not is_break(release, version):
        yield (
            f"Python types changed since {release}, which breaks code that matches on them:\n"
            f"{_listed(refinements)}\nMark a break in {_VERSION_FILE} (the minor number before "
            f"1.0, the major after), {_THEN_UPDATE}."
        )
    elif findings and version == release:
        yield (
            f"The contract differs from the one released as {release}:\n{_listed(findings)}\n"
            f"Increase the package version in {_VERSION_FILE}, {_THEN_UPDATE}."
        )


def _variants_that_the_hash_lacks(now: Contract) -> Iterator[str]:
    for table, name in TYPE_OF_TABLE.items():
        if (union := now["description"][name])["kind"] == "union":
            for tag in sorted(union["typed"].keys() - now["names"][table]):
                yield f"{name}.{tag} is typed, and is not in frames/names.py. Make the two agree."


def _unreadable_frames(baseline: Contract, findings: list[Finding]) -> list[Finding]:
    """Frames that the baseline read and we refuse, unless they use a name or an untyped
    body that has lawfully changed."""
    lawful = {f.place for f in findings if f.class_ in (ChangeClass.NAMES, ChangeClass.REFINEMENT)}
    unreadable = []
    for side, texts in baseline.get("frames", {}).items():
        for text in texts:
            if isinstance(error := rewrite(side, text), WireError) and lawful.isdisjoint(
                _places(baseline, side, text)
            ):
                place = f"{side}/{blake3(text.encode()).hexdigest(4)}"
                detail = error.refusal.subject
                unreadable.append(
                    Finding("frame-unreadable", place, detail, Effect.READS, Effect.MAY_REFUSE)
                )
    return unreadable


def _places(baseline: Contract, side: str, text: str) -> Iterator[str]:
    return places_in(
        baseline["description"], SIDES[side].name, parse(text.encode(), "a released frame")
    )


def _listed(findings: list[Finding]) -> str:
    return "\n".join(f"  {finding}" for finding in findings)
