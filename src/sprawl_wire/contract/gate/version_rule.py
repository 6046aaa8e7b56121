"""What a change since a release asks of the wire versions and of the package version."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

from blake3 import blake3
from pydantic import Field, Json
from typing_extensions import TypedDict

from ...errors import WireError
from ..compare import TYPE_OF_TABLE, diff
from ..findings import MAY_REFUSE, READS, ChangeClass, Finding
from ..snapshot import SIDES, Contract, ContractError, conform, read_json
from .coverage import places_in
from .replay import rewrite

_VERSION = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})")


class Correction(TypedDict):
    """A finding against one release that fixes a mistake of ours, so the wire has not changed."""

    release: str
    id: str
    place: str
    reason: Annotated[str, Field(pattern=r"\S")]


def wire_version_problems(folder: Path, releases: list[Contract], now: Contract) -> Iterator[str]:
    """One wire version must never mean two shapes. `releases` has the newest first."""
    for table, name in TYPE_OF_TABLE.items():
        if (union := now["description"][name])["kind"] == "union":
            for tag in sorted(union["typed"].keys() - now["names"][table]):
                yield f"{name}.{tag} is typed, but is not in frames/names.py. Make the two agree."
    if now["wire_v"] < releases[0]["wire_v"]:
        yield f"WIRE_V decreased from {releases[0]['wire_v']} to {now['wire_v']}. Put it back."
    path = folder / "corrections.json"
    corrections = conform(list[Correction], read_json(path), path) if path.exists() else []
    # Each version that we accept is compared with the newest release that accepted it too.
    unjudged = _accepted_by(now)
    for release in releases:
        if shared := unjudged & _accepted_by(release):
            unjudged -= shared
            yield from _shape_problems(release, now, sorted(shared), corrections)


def _accepted_by(contract: Contract) -> set[int]:
    return {contract["wire_v"], *contract.get("limits", {}).get("wire_versions", [])}


def _shape_problems(
    release: Contract, now: Contract, shared: list[int], corrections: list[Correction]
) -> Iterator[str]:
    findings = diff(release, now)
    findings += _unreadable_frames(release, findings)
    changes = {(f.id, f.place): f for f in findings if f.class_ is ChangeClass.SHAPE}
    for correction in corrections:
        named = correction["id"], correction["place"]
        if correction["release"] == release.get("release") and not changes.pop(named, None):
            yield f"corrections.json: {' at '.join(named)} is not a shape change. Remove it."
    if changes:
        yield (
            f"A shape has changed since {release.get('release', 'the baseline')}, which also "
            f"accepts the wire versions {shared}:{listed(changes.values())}\n"
            "In src/sprawl_wire/handshake.py, remove those versions from SPOKEN_VERSIONS, and set "
            "WIRE_V to the later version that has the new shape. If the change only fixes a "
            "mistake of ours, list it in corrections.json instead."
        )


def _unreadable_frames(release: Contract, findings: list[Finding]) -> Iterator[Finding]:
    """The frames that the release read and we refuse, unless a lawful change explains it."""
    lawful = {f.place for f in findings if f.class_ in (ChangeClass.NAMES, ChangeClass.REFINEMENT)}
    for side, texts in release.get("frames", {}).items():
        for text in texts:
            if isinstance(error := rewrite(side, text), WireError):
                frame: Any = conform(Json, text, "a released frame")
                if lawful.isdisjoint(places_in(release["description"], SIDES[side].name, frame)):
                    place = f"{side}/{blake3(text.encode()).hexdigest(4)}"
                    yield Finding(
                        "frame-unreadable", place, error.refusal.subject, READS, MAY_REFUSE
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
            f"Python types have changed since {release}, which breaks code that matches on them:"
            f"{listed(refinements)}\nMark a break in src/sprawl_wire/_version.py: increase the "
            "minor number before 1.0, or the major number after it."
        )
    elif findings and version == release:
        yield (
            f"The contract differs from the one released as {release}:{listed(findings)}\n"
            "Increase the package version in src/sprawl_wire/_version.py."
        )


def version_of(text: str) -> tuple[int, ...]:
    """The three numbers that a version or a released file's name starts with."""
    if found := _VERSION.match(text):
        return tuple(map(int, found.groups()))
    raise ContractError(f"{text!r}: expected a version such as 1.2.3")


def is_break(old: str, new: str) -> bool:
    """Whether the major number increased or, before 1.0, the minor."""
    places = 1 if version_of(old)[0] else 2
    return version_of(new)[:places] > version_of(old)[:places]


def listed(items: Iterable[object]) -> str:
    """Each item on an indented line of its own, to follow a heading."""
    return "".join(f"\n  {item}" for item in items)
