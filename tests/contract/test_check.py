"""`check` and `update` against damaged golden folders."""

import json
import re
import shutil

import pytest

import sprawl_wire as sw
from sprawl_wire.contract import current
from sprawl_wire.contract.gate import reference
from support import GOLDEN, ROOT, cli, files_in

LAGGED = "frames/server/lagged.json"


def rewrite(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


def test_check_passes_from_any_folder(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert cli(capsys, "check")[0] == 0


def test_check_says_whose_goldens_it_checked(capsys, golden):
    assert f"sprawl-wire {sw.__version__}'s own" in cli(capsys, "check")[1]
    printed = cli(capsys, "check", "--golden", golden)[1]
    assert f"goldens in {golden}" in printed
    assert "own" not in printed.replace(str(golden), "")


def test_hash_prints_both_pinned_digests(capsys):
    pinned = json.loads((GOLDEN / "contract.json").read_bytes())
    printed = cli(capsys, "hash")[1]
    assert f"schema hash   {pinned['schema_hash']}\n" in printed
    assert f"shape digest  {pinned['shape_digest']}\n" in printed


def test_the_page_of_frames_is_fresh():
    page = (ROOT / "docs" / "frames.md").read_text("utf-8")
    assert page.endswith(reference.tables(current())), "run `sprawl-wire update`"


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        (LAGGED, b'"from":3,"to":7', b'"to":7,"from":3', "lagged.json: differs from byte 13"),
        (LAGGED, b"3", b'"3"', "does not read: /lagged/from"),
        (LAGGED, b"}}", b"}", "not JSON"),
        (LAGGED, b"\n", b"\r\n", "CRLF"),
        (LAGGED, b'{"lagged', b'\xef\xbb\xbf{"lagged', "BOM"),
        ("earlier/server/figures-no-input.today.json", b'"text"', b'"text_image"', "differs"),
        ("refused/server/not-a-number.json", b"NaN", b"1", "must be refused"),
        ("refused/server/python-field-name.pointer", b"from", b"to", "not '/lagged/to'"),
        ("contract.json", b'"schema_hash": "', b'"schema_hash": "f', "contract.json is stale"),
        ("contract.json", b'"shape_digest": "', b'"shape_digest": "f', "contract.json is stale"),
        ("wire.ts", b"policy", b"police", "wire.ts is stale"),
        ("wire.schema.json", b"policy", b"police", "wire.schema.json is stale"),
        ("frames/server/model-figures.json", b'"registered"', b'"preset"', "FigureFrom.registered"),
        ("frames/client/hello.json", b'"open sesame"', b"null", "Hello.token set"),
        ("frames/client/hello-no-token.json", b"null", b'""', "Hello.token unset"),
    ],
)
def test_damage_is_a_finding(capsys, golden, file, old, new, said):
    rewrite(golden / file, old, new)
    status, printed, _ = cli(capsys, "check", "--golden", golden)
    assert status == 1
    assert said in printed


def test_a_golden_outside_a_sides_folder_is_a_finding(capsys, golden):
    shutil.copy(golden / LAGGED, golden / "frames")
    status, printed, _ = cli(capsys, "check", "--golden", golden)
    assert (status, "lagged.json: can't be replayed" in printed) == (1, True)


def test_update_restores_generated_files_and_touches_nothing_else(capsys, golden):
    before = files_in(golden)
    for name in ("contract.json", "wire.ts", "wire.schema.json"):
        (golden / name).unlink()
    (golden.parent / "docs").mkdir()
    (someone_elses := golden.parent / "docs" / "frames.md").write_text("# Picture frames")
    assert cli(capsys, "update", "--golden", golden)[0] == 0
    assert files_in(golden) == before
    assert someone_elses.read_text() == "# Picture frames"


def test_update_keeps_the_introduction_of_the_page_of_frames(capsys, golden):
    (page := golden.parent / "docs" / "frames.md").parent.mkdir()
    page.write_text(f"# Written by hand\n\n{reference.MARKER}\n\nOld tables\n")
    assert f"{page} is stale" in cli(capsys, "check", "--golden", golden)[1]
    assert cli(capsys, "update", "--golden", golden)[0] == 0
    text = page.read_text("utf-8")
    assert text.startswith(f"# Written by hand\n\n{reference.MARKER}\n")
    assert ("### Lagged" in text, "Old tables" in text) == (True, False)


@pytest.fixture
def unreleased(golden):
    """The running version is not released yet."""
    (golden / "released" / f"{sw.__version__}.json").rename(golden / "released" / "0.0.1.json")
    return golden


def test_a_release_is_written_once(capsys, unreleased):
    assert cli(capsys, "update", "--release", "--golden", unreleased)[0] == 0
    before = files_in(unreleased)
    assert unreleased / "released" / f"{sw.__version__}.json" in before
    assert cli(capsys, "update", "--release", "--golden", unreleased)[0] == 1
    assert files_in(unreleased) == before


@pytest.mark.parametrize(
    "text",
    [
        None,
        "## 0.0.1\n\nIt prepares for VERSION.\n",
        "## VERSION1\n\nA later version.\n",
        "## VERSION\n\n",
        "## VERSION\n\n\n## 0.0.1\n\nThe first release.\n",
    ],
)
def test_a_release_needs_an_entry_in_the_changelog(capsys, unreleased, text):
    changelog = unreleased.parent / "CHANGELOG.md"
    changelog.write_text(text.replace("VERSION", sw.__version__)) if text else changelog.unlink()
    before = files_in(unreleased)
    status, printed, _ = cli(capsys, "update", "--release", "--golden", unreleased)
    assert (status, "CHANGELOG.md has no entry" in printed) == (1, True)
    assert files_in(unreleased) == before
    assert cli(capsys, "update", "--golden", unreleased)[0] == 0


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda golden: shutil.rmtree(golden), "not a golden folder"),
        (lambda golden: shutil.rmtree(golden / "released"), "no released contract"),
        (lambda golden: (golden / "released" / "99.0.0.json").write_text("{"), "not JSON"),
        (
            lambda golden: (golden / "released" / "notes.json").write_text("{}"),
            "expected a version",
        ),
        (
            lambda golden: rewrite(next(golden.glob("released/*")), b'"{\\"lagged', b'"lagged'),
            "a released frame: damaged",
        ),
        (lambda golden: (golden / "corrections.json").write_text('[{"reason":" "}]'), "damaged"),
    ],
)
@pytest.mark.parametrize("command", ["check", "update"])
def test_what_cannot_run_exits_2_with_one_line(capsys, golden, command, damage, said):
    damage(golden)
    before = files_in(golden.parent)
    status, printed, complaint = cli(capsys, command, "--golden", golden)
    assert (status, printed, complaint.count("\n")) == (2, "", 1)
    assert said in complaint
    assert files_in(golden.parent) == before


def test_against_a_file(capsys, golden):
    other = golden.parent / "other.json"
    shutil.copy(golden / "contract.json", other)
    assert cli(capsys, "check", "--golden", golden, "--against", other)[0] == 0
    rewrite(other, b'"policy"', b'"police"')
    status, printed, _ = cli(capsys, "check", "--golden", golden, "--against", other)
    assert (status, "word-renamed at FigureFrom.police" in printed) == (1, True)
    assert cli(capsys, "check", "--golden", golden, "--against", "HEAD")[0] == 2


def test_help_lists_the_users_commands_before_the_maintainers(capsys):
    with pytest.raises(SystemExit):
        cli(capsys, "--help")
    commands = dict(re.findall(r"^    (\w+) +(.*(?:\n {6,}.*)*)", capsys.readouterr().out, re.M))
    assert [*commands] == ["validate", "spend", "diff", "export", "hash", "check", "update"]
    assert [name for name in commands if "maintainers" in commands[name].lower()] == [
        "check",
        "update",
    ]
