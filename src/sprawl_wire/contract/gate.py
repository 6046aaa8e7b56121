"""`check` and `update`: the version rule, the generated files and the goldens together."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import orjson

from .._version import __version__
from . import goldens, reference
from .checks import untested
from .compare import diff
from .coverage import uncovered
from .exports import json_schema, typescript
from .files import ContractError, as_text, read_bytes, write_bytes
from .releases import find_baseline, release_path, released_in, version_of
from .snapshot import SIDES, Contract, current, dumps, load
from .version_rule import package_version_problems, read_corrections, wire_version_problems

_EXPORTS = {"wire.ts": typescript, "wire.schema.json": json_schema}


def check(folder: Path, against: str | None = None) -> list[str]:
    """Every problem, each with what to do next. `ContractError` if the check can't run."""
    goldens.require_folder(folder)
    now, pinned = current(), load(folder / "contract.json")
    baseline, altered = find_baseline(folder, against)
    own = release_path(folder, __version__)
    return [
        *(
            f"released/{name} was edited or removed since {against}. Restore it."
            for name in altered
        ),
        *wire_version_problems(baseline, now, read_corrections(folder)),
        *package_version_problems(load(own) if own.exists() else baseline, now, __version__),
        *_stale_files(folder, pinned, now),
        *_golden_problems(folder, now),
    ]


def update(folder: Path, release: bool = False) -> list[str]:
    """Rewrite the generated files. If there are problems, give them and write nothing."""
    goldens.require_folder(folder)
    now = current()
    first_release = release and not released_in(folder)
    baseline = now if first_release else find_baseline(folder).contract
    problems = [*wire_version_problems(baseline, now, read_corrections(folder))]
    if release:
        problems += _release_problems(folder, baseline, now)
    if problems:
        return problems

    files = {folder / name: export(now) for name, export in _EXPORTS.items()}
    files[folder / "contract.json"] = dumps(now)
    page = folder.resolve().parent / "docs" / "frames.md"
    if page.is_file() and read_bytes(page).startswith(reference.HEADING.encode()):
        files[page] = reference.page(now)
    if release:
        frames = _readable_frames(folder, baseline)
        path = release_path(folder, __version__)
        files[path] = dumps({**now, "release": __version__, "frames": frames})
    for path, text in files.items():
        write_bytes(path, text.encode())
    return []


def _stale_files(folder: Path, pinned: Contract, now: Contract) -> Iterator[str]:
    if changes := "".join(f"\n  {finding}" for finding in diff(pinned, now)):
        yield f"{folder / 'contract.json'} is stale. Run `sprawl-wire update`. It lacks:{changes}"
    for name, export in _EXPORTS.items():
        path = folder / name
        if not path.exists() or as_text(read_bytes(path), path) != export(now):
            yield f"{path} is stale. Run `sprawl-wire update`."


def _golden_problems(folder: Path, now: Contract) -> Iterator[str]:
    if failures := "".join(f"\n  {line}" for line in goldens.replay(folder)):
        yield (
            f"Goldens do not hold:{failures}\n"
            "Fix the code or, if the wire really changed, run `nox -s goldens`."
        )
    frames = []
    for golden in goldens.read(folder, "frames"):
        with suppress(orjson.JSONDecodeError):  # The replay has named it.
            frames.append((SIDES[golden.side].name, orjson.loads(golden.data)))
    if missing := "".join(f"\n  {place}" for place in uncovered(now["description"], frames)):
        yield f"No golden shows:{missing}\nAdd a frame that does under {folder / 'frames'}."
    refused = [
        (SIDES[golden.side].name, golden.data, goldens.pointer_of(golden))
        for golden in goldens.read(folder, "refused")
    ]
    if missing := "".join(f"\n  {check}" for check in untested(now["description"], refused)):
        yield f"No refused golden has:{missing}\nAdd a frame that does under {folder / 'refused'}."


def _release_problems(folder: Path, baseline: Contract, now: Contract) -> Iterator[str]:
    if ".".join(map(str, version_of(__version__))) != __version__:
        raise ContractError(f"{__version__}: only a version such as 1.2.3 can be released")
    if (path := release_path(folder, __version__)).exists():
        yield f"{path} exists, and a release is never overwritten. Increase the package version."
    yield from package_version_problems(baseline, now, __version__)
    yield from _golden_problems(folder, now)


def _readable_frames(folder: Path, baseline: Contract) -> dict[str, list[str]]:
    """The goldens and the last release's frames, so that deleting a golden loses no promise."""
    frames = {side: set(baseline.get("frames", {}).get(side, [])) for side in SIDES}
    for golden in goldens.read(folder, "frames") + goldens.read(folder, "earlier"):
        frames[golden.side].add(golden.data.decode().removesuffix("\n"))
    return {
        side: sorted(text for text in texts if isinstance(goldens.rewrite(side, text), bytes))
        for side, texts in frames.items()
    }
