"""Finds the baseline: the newest release in a folder or at a git ref, or a file."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from .files import ContractError, read_bytes
from .snapshot import Contract, load, loads

_VERSION = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})")


class Baseline(NamedTuple):
    contract: Contract
    altered: list[str]
    """The released files of a git ref that have since been edited or removed."""


def version_of(text: str) -> tuple[int, ...]:
    """The three numbers that a version or a released file's name starts with."""
    if found := _VERSION.match(text):
        return tuple(map(int, found.groups()))
    raise ContractError(f"{text!r}: expected a version such as 1.2.3")


def is_break(old: str, new: str) -> bool:
    """Whether the major number increased or, before 1.0, the minor."""
    places = 1 if version_of(old)[0] else 2
    return version_of(new)[:places] > version_of(old)[:places]


def release_path(folder: Path, version: str) -> Path:
    return folder / "released" / f"{version}.json"


def released_in(folder: Path) -> dict[str, bytes]:
    return {path.name: read_bytes(path) for path in (folder / "released").glob("*.json")}


def find_baseline(folder: Path, against: str | None = None) -> Baseline:
    here = released_in(folder)
    if against is None:
        return Baseline(_newest(here, f"{folder / 'released'}/"), [])
    if Path(against).is_file() or against.endswith(".json"):
        return Baseline(load(against), [])
    then = _released_at(folder, against)
    altered = [name for name, data in then.items() if here.get(name) != data]
    return Baseline(_newest(then, f"{against}:released/"), altered)


def _newest(files: dict[str, bytes], origin: str) -> Contract:
    if not files:
        raise ContractError(f"{origin}: no baseline; `sprawl-wire update --release` writes one")
    name = max(files, key=version_of)
    return loads(files[name], origin + name)


def _released_at(folder: Path, ref: str) -> dict[str, bytes]:
    def git(*arguments: str) -> bytes:
        try:
            return subprocess.run(
                ["git", *arguments], cwd=folder, capture_output=True, check=True
            ).stdout
        except OSError as error:
            raise ContractError(f"git could not be run: {error.strerror}") from None
        except subprocess.CalledProcessError:
            cause = f"neither a file nor a git ref of a repository that holds {folder}"
            raise ContractError(f"{ref}: {cause}") from None

    commit = git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
    paths = git("ls-tree", "-z", "--name-only", commit, "released/").decode().split("\0")
    return {
        Path(path).name: git("cat-file", "blob", f"{commit}:./{path}")
        for path in paths
        if path.endswith(".json")
    }
