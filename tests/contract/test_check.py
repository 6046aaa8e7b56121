"""`check` and `update` against damaged golden folders."""

import json
import shutil
import subprocess

import pytest

import sprawl_wire as sw
from sprawl_wire.contract import current, reference
from sprawl_wire.contract.checks import Check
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
    assert page == reference.page(current()), "run `sprawl-wire update`"


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        (LAGGED, b'"from":3,"to":7', b'"to":7,"from":3', "lagged.json: differs from byte 12"),
        (LAGGED, b"3", b'"3"', "does not read: /lagged/from"),
        (LAGGED, b"}}", b"}", "not JSON"),
        (LAGGED, b"\n", b"\r\n", "CRLF"),
        (LAGGED, b'{"lagged', b'\xef\xbb\xbf{"lagged', "BOM"),
        ("earlier/server/figures-no-input.today.json", b'"text"', b'"text_image"', "differs"),
        ("refused/server/not-a-number.json", b"NaN", b"1", "must be refused"),
        ("refused/server/python-field-name.pointer", b"from", b"to", "must be at '/lagged/to'"),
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


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("boolean-as-number", Check.BOOLEAN_AS_NUMBER),
        ("*-negative", Check.NEGATIVE),
        ("text-before-pattern", Check.BEFORE_PATTERN),
        ("secret-with-newline", Check.NEWLINE_AFTER_PATTERN),
        ("pair-of-one", Check.SHORT_PAIR),
        ("pair-of-three", Check.LONG_PAIR),
        ("u64-one-over", Check.OVER_64_BITS),
        ("payload-with-float", Check.FLOAT_IN_PAYLOAD),
        ("nested-128-levels", Check.TOO_DEEP),
    ],
)
def test_a_check_with_no_refused_golden_is_a_finding(capsys, golden, name, check):
    for path in golden.glob(f"refused/*/{name}.*"):
        path.unlink()
    status, printed, _ = cli(capsys, "check", "--golden", golden)
    assert (status, f"No refused golden has:\n  {check}\nAdd" in printed) == (1, True)


def test_with_no_refused_goldens_every_check_is_demanded(capsys, golden):
    shutil.rmtree(golden / "refused")
    printed = cli(capsys, "check", "--golden", golden)[1]
    assert [check for check in Check if check not in printed] == []


def test_a_golden_that_even_a_lax_reader_refuses_does_not_count(capsys, golden):
    rewrite(golden / "refused/server/boolean-as-number.json", b'"ig":1', b'"ig":7')
    assert Check.BOOLEAN_AS_NUMBER in cli(capsys, "check", "--golden", golden)[1]


def test_a_golden_outside_a_sides_folder_is_a_finding(capsys, golden):
    shutil.copy(golden / LAGGED, golden / "frames")
    status, printed, _ = cli(capsys, "check", "--golden", golden)
    assert (status, "lagged.json: is never replayed" in printed) == (1, True)


def test_update_restores_generated_files_and_touches_nothing_else(capsys, golden):
    before = files_in(golden)
    for name in ("contract.json", "wire.ts", "wire.schema.json"):
        (golden / name).unlink()
    (golden.parent / "docs").mkdir()
    (someone_elses := golden.parent / "docs" / "frames.md").write_text("# Picture frames")
    assert cli(capsys, "update", "--golden", golden)[0] == 0
    assert files_in(golden) == before
    assert someone_elses.read_text() == "# Picture frames"


def test_a_release_is_written_once(capsys, golden):
    shutil.rmtree(golden / "released")
    assert cli(capsys, "update", "--release", "--golden", golden)[0] == 0
    before = files_in(golden)
    assert golden / "released" / f"{sw.__version__}.json" in before
    assert cli(capsys, "update", "--release", "--golden", golden)[0] == 1
    assert files_in(golden) == before


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda golden: shutil.rmtree(golden), "no such golden folder"),
        (lambda golden: shutil.rmtree(golden / "released"), "no baseline"),
        (lambda golden: (golden / "released" / "99.0.0.json").write_text("{"), "cut short"),
        (
            lambda golden: (golden / "released" / "notes.json").write_text("{}"),
            "expected a version",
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


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_against_a_git_ref_sees_a_release_that_was_edited_or_removed(capsys, golden):
    def check(ref):
        return cli(capsys, "check", "--golden", golden, f"--against={ref}")

    identity = ["-c", "user.name=test", "-c", "user.email=test@example.test"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "golden"]):
        subprocess.run(["git", *command], cwd=golden.parent, check=True, capture_output=True)
    assert check("HEAD")[0] == 0
    assert check("no-such-ref")[0] == check("--help")[0] == 2

    released = next((golden / "released").iterdir())
    rewrite(released, b'"release"', b' "release"')
    assert f"released/{released.name} was edited or removed" in check("HEAD")[1]
    released.unlink()
    assert check("HEAD")[0] == 1
