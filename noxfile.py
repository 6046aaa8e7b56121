"""Each step of CI, in its own environment. `nox -l` lists them, and `nox -s NAME` runs one."""

import re
import shutil
from pathlib import Path

import nox

nox.needs_version = ">=2025.10.14"
nox.options.default_venv_backend = "venv"
nox.options.download_python = "never"
nox.options.error_on_missing_interpreters = False

ROOT = Path(__file__).resolve().parent
RELEASED = "golden/released"
PYTHONS = ["3.11", "3.12", "3.13", "3.14"]
# micromamba fetches any Python from conda-forge. Without it, one that is not installed is skipped.
ANY_PYTHON = "micromamba|venv"
# These edit the library's source and start a process for each edit. One Python is enough for them.
WITHOUT_SOURCE_EDITS = [f"--ignore=tests/contract/test_{name}.py" for name in ("edits", "gate")]


def install(session: nox.Session, *requirements: str) -> None:
    # Compiling the providers' SDKs would take longer than installing them.
    session.install("--no-compile", *requirements)


def output_of(session: nox.Session, *command: str) -> str:
    return str(session.run(*command, silent=True, external=True, stderr=None)).strip()


def snippets_in(page: Path) -> list[str]:
    return re.findall(r"^```python\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S)


def dependencies() -> list[str]:
    return list(nox.project.load_toml("pyproject.toml")["project"]["dependencies"])


def npm_tool(session: nox.Session, package: str, command: str) -> str:
    """Install a package from npm, and give the path of one of its commands."""
    folder = Path(session.create_tmp()).resolve()
    options = "--silent", "--no-audit", "--no-fund", f"--prefix={folder}"
    session.run("npm", "install", *options, package, external=True)
    return str(folder / "node_modules" / ".bin" / command)


@nox.session
def lint(session: nox.Session) -> None:
    """ruff on source and tests, and `mypy --strict`."""
    install(session, "-e", ".[test,lint]")
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("mypy", "--strict")


@nox.session
def pyright(session: nox.Session) -> None:
    """The public API and the examples under pyright. Needs npm."""
    install(session, "-e", ".[test]")
    checker = npm_tool(session, "pyright", "pyright")
    session.run(checker, "--pythonpath", f"{session.bin}/python", external=True)


@nox.session
def typescript(session: nox.Session) -> None:
    """The TypeScript export under `tsc --strict`. Needs npm."""
    install(session, "-e", ".[testing]", "pytest")
    compiler = npm_tool(session, "typescript@5", "tsc")
    session.run("pytest", "-q", ".ci/test_typescript.py", env={"TSC": compiler})


@nox.session
def gate(session: nox.Session) -> None:
    """The version gate, and that no release has changed since it was committed."""
    install(session, "-e", ".")
    session.run("sprawl-wire", "check")
    added = output_of(session, "git", "log", "-1", "--diff-filter=A", "--format=%H", "--", RELEASED)
    # Any change but an added file, since the commit of the last release.
    changed = "git", "diff", "--exit-code", "--stat", "--no-renames", "--diff-filter=a"
    session.run(*changed, added, "--", RELEASED, external=True)


@nox.session
def package(session: nox.Session) -> None:
    """The wheel, built from the sdist, and an install from git, each with no extras."""
    install(session, "build")
    folder = Path(session.create_tmp()).resolve()
    session.run("python", "-m", "build", "--outdir", str(folder), silent=True)
    snippet = folder / "readme.py"
    snippet.write_text(snippets_in(ROOT / "README.md")[0], "utf-8")
    for source in (str(next(folder.glob("*.whl"))), f"git+{ROOT.as_uri()}"):
        install(session, source)
        session.run("python", "-W", "error", str(snippet))
        with session.chdir(folder):
            session.run("sprawl-wire", "check")
        session.run("pip", "uninstall", "--yes", "sprawl-wire", silent=True)


@nox.session
def coverage(session: nox.Session) -> None:
    """The tests, with a report of branch coverage."""
    install(session, "-e", ".[test]", "pytest-cov")
    session.run("pytest", "-q", "--cov", *(session.posargs or WITHOUT_SOURCE_EDITS))


@nox.session(python=PYTHONS[1:], venv_backend=ANY_PYTHON)
def tests(session: nox.Session) -> None:
    """The tests of the installed wheel, on each later Python."""
    install(session, ".[test]")
    session.run("pytest", "-q", *(session.posargs or WITHOUT_SOURCE_EDITS))


@nox.session(python=PYTHONS[0], venv_backend=ANY_PYTHON)
def lowest(session: nox.Session) -> None:
    """The tests on the oldest Python, with the lowest dependencies and no `prices` extra."""
    install(
        session, ".[test]", *(text.split(",")[0].replace(">=", "==") for text in dependencies())
    )
    session.run("python", "-m", "pip", "uninstall", "--yes", "genai-prices", silent=True)
    session.run("pytest", "-q", *(session.posargs or WITHOUT_SOURCE_EDITS))


@nox.session
def prerelease(session: nox.Session) -> None:
    """The wire's tests on the newest pydantic that we allow, even if it is a pre-release."""
    install(session, "-e", ".[test]")
    pydantic = next(text for text in dependencies() if text.startswith("pydantic"))
    install(session, "--pre", "--upgrade", pydantic)
    session.run("python", "-c", "import pydantic; print('pydantic', pydantic.VERSION)")
    session.run("pytest", "-q", "tests/wire")


@nox.session
def referee(session: nox.Session) -> None:
    """The goldens and random frames against real serde_json. Needs cargo."""
    install(session, "-e", ".[testing]", "pytest")
    session.run("pytest", "-q", "tests/conformance/test_referee.py")


@nox.session
def conformance(session: nox.Session) -> None:
    """The cases and the published data in ../shared. Needs cargo."""
    if not (ROOT.parent / "shared").is_dir():
        session.skip("there is no ../shared beside this checkout")
    install(session, "-e", ".[test]")
    session.run("pytest", "-q", "tests/conformance", "--ignore=tests/conformance/test_referee.py")


@nox.session(default=False, reuse_venv=True)
def goldens(session: nox.Session) -> None:
    """Rewrite the goldens through the referee, then the generated files, and check. Needs cargo."""
    install(session, "-e", ".")
    session.run("python", "tests/conformance/referee.py")
    session.run("sprawl-wire", "update")
    session.run("sprawl-wire", "check")


@nox.session(default=False, reuse_venv=True)
def release(session: nox.Session) -> None:
    """Record this version: its contract, and its manual's snippets in place of the last ones."""
    install(session, "-e", ".")
    session.run("sprawl-wire", "update", "--release")
    session.run("sprawl-wire", "check")
    kept = ROOT / "tests" / "released_manual"
    shutil.rmtree(kept)
    folder = kept / output_of(session, "sprawl-wire", "--version").split()[-1]
    folder.mkdir(parents=True)
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        if snippets := snippets_in(page):
            (folder / f"{page.stem.lower()}.txt").write_text("\n".join(snippets), "utf-8")
