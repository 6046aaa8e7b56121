"""`check` and `update`, which guard this repository's releases. An importer needs neither."""

import re
from collections.abc import Iterator
from pathlib import Path

import orjson

from ..._version import __version__
from ..exports import typescript, wire_schema
from ..snapshot import SIDES, Contract, ContractError, current, dumps, load
from . import reference
from .coverage import uncovered
from .replay import failures, goldens_in, rewrite
from .version_rule import listed, package_version_problems, version_of, wire_version_problems


def own_goldens() -> Path:
    """The goldens inside an installed wheel, or else those of the checkout."""
    package = Path(__file__).resolve().parents[2]
    return package / "golden" if (package / "golden").is_dir() else package.parents[1] / "golden"


def check(folder: Path, against: Path | None = None) -> list[str]:
    """Every problem, each with what to do next. `against` is a contract to use as the release."""
    now, releases = current(), [load(against)] if against else _releases(folder)
    return [
        *wire_version_problems(folder, releases, now),
        *package_version_problems(releases[0], now, __version__),
        *(
            f"{path} is stale. Run `sprawl-wire update`."
            for path, text in _generated(folder, now).items()
            if not path.exists() or path.read_text("utf-8", "replace") != text
        ),
        *_golden_problems(folder, now),
    ]


def update(folder: Path, release: bool = False) -> list[str]:
    """Rewrite the generated files. If there are problems, return them and write nothing."""
    now, releases = current(), _releases(folder)
    problems = [*wire_version_problems(folder, releases, now)]
    files = _generated(folder, now)
    if release:
        path = folder / "released" / f"{__version__}.json"
        problems += _release_problems(path, folder.resolve().parent / "CHANGELOG.md")
        problems += package_version_problems(releases[0], now, __version__)
        problems += _golden_problems(folder, now)
        files[path] = dumps({**now, "release": __version__, "frames": _frames(folder, releases[0])})
    if not problems:
        for path, text in files.items():
            path.write_bytes(text.encode())
    return problems


def _releases(folder: Path) -> list[Contract]:
    """The released contracts, newest first."""
    paths = sorted(folder.glob("released/*.json"), key=lambda path: version_of(path.name))
    if not paths:
        raise ContractError(f"{folder}: not a golden folder, since it has no released contract")
    return [load(path) for path in reversed(paths)]


def _generated(folder: Path, now: Contract) -> dict[Path, str]:
    files = {
        folder / "contract.json": dumps(now),
        folder / "wire.ts": typescript(),
        folder / "wire.schema.json": wire_schema(),
    }
    page = folder.resolve().parent / "docs" / "frames.md"
    if page.is_file():
        introduction, marker, _ = page.read_text("utf-8").partition(reference.MARKER)
        if marker:
            files[page] = introduction + reference.tables(now)
    return files


def _golden_problems(folder: Path, now: Contract) -> Iterator[str]:
    if failed := listed(failures(folder)):
        yield (
            f"These goldens do not hold:{failed}\n"
            "Fix the code or, if the wire really changed, run `nox -s goldens`."
        )
    frames = [(SIDES[side].name, orjson.loads(text)) for side, text in _readable(folder, "frames")]
    if missing := listed(uncovered(now["description"], frames)):
        yield f"No golden shows:{missing}\nAdd a frame that does under {folder / 'frames'}."


def _release_problems(path: Path, changelog: Path) -> Iterator[str]:
    if ".".join(map(str, version_of(__version__))) != __version__:
        yield f"{__version__} can't be released. Use a version such as 1.2.3."
    if path.exists():
        yield f"{path} exists, and a release is never overwritten. Increase the package version."
    entry = re.compile(rf"^## {re.escape(__version__)}\s+^(?!## )\S", re.MULTILINE)
    if not (changelog.exists() and entry.search(changelog.read_text("utf-8"))):
        yield f"{changelog} has no entry for this release. Write one under `## {__version__}`."


def _frames(folder: Path, last: Contract) -> dict[str, list[str]]:
    """The frames that a release promises to read. Deleting a golden takes back no promise."""
    frames = {side: set(last.get("frames", {}).get(side, [])) for side in SIDES}
    for side, text in _readable(folder, "frames", "earlier"):
        frames[side].add(text.decode().removesuffix("\n"))
    return {
        side: sorted(text for text in texts if isinstance(rewrite(side, text), bytes))
        for side, texts in frames.items()
    }


def _readable(folder: Path, *groups: str) -> Iterator[tuple[str, bytes]]:
    """The side and the text of each golden that reads. The replay reports the others."""
    for path in goldens_in(folder, *groups):
        side, text = path.parent.name, path.read_bytes()
        if side in SIDES and isinstance(rewrite(side, text), bytes):
            yield side, text
