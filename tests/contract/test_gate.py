"""A maintainer's path through `check` and `update`, on a copy of the real library."""

import json
import re
import shutil

import pytest

import sprawl_wire as sw
from contract.source_edits import typing_a_query, untyped_query
from sprawl_wire.contract import assert_golden
from sprawl_wire.contract.gate.version_rule import is_break, version_of
from sprawl_wire.handshake import SPOKEN_VERSIONS
from support import files_in

MAJOR, MINOR, PATCH = version_of(sw.__version__)
NEXT_PATCH, NEXT_BREAK = f"{MAJOR}.{MINOR}.{PATCH + 1}", f"{MAJOR + 1}.0.0"

WIDER = "frames/rounds.py", "number: u32", "number: u64"
WIDER_TOO = "frames/tuning.py", "request_max_retries: u32", "request_max_retries: u64"


def release_without(checkout, edits):
    """Make the baseline an earlier wire: this one less `edits`. Then put them back."""
    originals = {file: (checkout.source / file).read_text("utf-8") for file, _, _ in edits}
    for edit in edits:
        checkout.edit(*edit)
    earlier = json.loads(checkout.run("export", "contract")[1]) | {"release": "0.0.1"}
    shutil.rmtree(checkout.golden / "released")
    (checkout.golden / "released").mkdir()
    (checkout.golden / "released" / "0.0.1.json").write_text(json.dumps(earlier))
    for file, text in originals.items():
        checkout.edit(file, (checkout.source / file).read_text("utf-8"), text)
    return earlier


def test_history_adding_max_in_flight_demands_an_increase(checkout):
    field = "    max_in_flight: u32 | None = None\n"
    earlier = release_without(checkout, [("frames/tuning.py", field, "")])
    assert earlier["schema_hash"] == sw.schema_hash()
    status, printed = checkout.run("check")
    assert status == 1
    assert "field-added at EndpointTuning.max_in_flight" in printed
    assert "SPOKEN_VERSIONS" in printed
    checkout.increase_wire_v()
    assert checkout.run("update")[0] == checkout.run("check")[0] == 0


def test_history_adding_model_figures_moves_the_hash_and_demands_no_increase(checkout):
    earlier = release_without(
        checkout,
        [
            ("frames/names.py", " model_figures", ""),
            ("frames/names.py", " model_figures", ""),
            ("frames/queries.py", "    ModelFigures\n    | ", "    "),
            ("frames/queries.py", "    ModelFiguresAnswer\n    | ", "    "),
        ],
    )
    assert earlier["schema_hash"] != sw.schema_hash()
    assert "FiguresLine" not in earlier["description"]
    findings = json.loads(checkout.run("diff", "--format=json", "golden/released/0.0.1.json")[1])
    assert [(finding["place"], finding["class"]) for finding in findings] == [
        ("Query.model_figures", "names"),
        ("Answer.model_figures", "names"),
    ]
    assert checkout.run("check")[0] == 0


def test_update_refuses_while_the_rule_is_broken_even_with_no_pinned_contract(checkout):
    checkout.edit(*WIDER)
    checkout.set_version(NEXT_PATCH)
    (checkout.golden / "contract.json").unlink()
    before = files_in(checkout.golden)
    assert checkout.run("update")[0] == checkout.run("update", "--release")[0] == 1
    assert files_in(checkout.golden) == before
    assert checkout.run("check")[0] == 1


def test_after_a_shape_change_no_version_of_the_last_release_may_be_accepted(checkout):
    label = "    label: str | None = None\n"
    checkout.edit("frames/tuning.py", label, f"{label}    novelty: str | None = None\n")
    checkout.set_version(NEXT_BREAK)
    newest, oldest = max(SPOKEN_VERSIONS), min(SPOKEN_VERSIONS)
    for accepted in ([newest], [newest + 1, oldest], [newest + 1, *SPOKEN_VERSIONS]):
        checkout.speak(*accepted)
        for status, printed in checkout.run_each(["check"], ["update"], ["update", "--release"]):
            assert (status, "SPOKEN_VERSIONS" in printed) == (1, True)
            assert "field-added at EndpointTuning.novelty" in printed
    checkout.speak(newest + 1)
    assert checkout.run("update")[0] == 0


def test_a_version_of_an_older_shape_cannot_come_back_in_a_later_release(checkout):
    checkout.edit(*WIDER)
    checkout.increase_wire_v()
    checkout.set_version(NEXT_PATCH)
    assert checkout.run("update", "--release")[0] == 0
    checkout.set_version(NEXT_BREAK)
    checkout.speak(max(SPOKEN_VERSIONS) + 2, max(SPOKEN_VERSIONS) + 1)
    assert checkout.run("update")[0] == 0
    checkout.speak(max(SPOKEN_VERSIONS) + 1, sw.WIRE_V)
    status, printed = checkout.run("update")
    assert (status, f"since {sw.__version__}" in printed) == (1, True)


def test_changes_in_one_release_share_one_increase_and_the_next_needs_its_own(checkout):
    frames = files_in(checkout.golden / "frames")
    checkout.edit(*WIDER)
    checkout.increase_wire_v()
    assert checkout.run("update")[0] == 0
    status, printed = checkout.run("check")
    assert (status, "Increase the package version" in printed) == (1, True)

    checkout.set_version(NEXT_PATCH)
    checkout.edit(*WIDER_TOO)
    assert checkout.run("update", "--release")[0] == checkout.run("check")[0] == 0
    assert files_in(checkout.golden / "frames") == frames

    checkout.edit("frames/events.py", "v: u32", "v: u64")
    checkout.set_version(NEXT_BREAK)
    status, printed = checkout.run("check")
    assert (status, "SPOKEN_VERSIONS" in printed) == (1, True)


def test_a_refinement_needs_a_break_and_a_golden_but_no_increase(checkout):
    tag = untyped_query(bare=True)
    checkout.edit(*typing_a_query(tag, "..."))
    checkout.set_version(NEXT_PATCH)
    assert checkout.run("update")[0] == 0
    printed = checkout.run("check")[1]
    assert "Mark a break" in printed
    assert f"No golden shows:\n  Query.{tag}\n" in printed
    checkout.set_version(NEXT_BREAK)
    frame = sw.Ask(ask_id=1, query=sw.OtherQuery(tag=tag))
    assert_golden(frame, checkout.golden / "frames" / "client" / "new.json", update=True)
    assert checkout.run("check")[0] == 0


def test_a_stored_change_needs_a_package_version_and_no_new_wire_v(checkout):
    checkout.edit("frames/payloads/calls.py", "    vectors: u64", "    outputs: u64")
    assert checkout.run("update")[0] == 0
    status, printed = checkout.run("check")
    assert (status, "Increase the package version" in printed) == (1, True)
    checkout.set_version(NEXT_PATCH)
    assert checkout.run("check")[0] == 0


def test_the_order_of_a_payloads_fields_is_no_change(checkout):
    inputs, vectors = "    inputs: u64\n", "    vectors: u64\n"
    checkout.edit("frames/payloads/calls.py", inputs + vectors, vectors + inputs)
    assert checkout.run("diff", "golden/contract.json") == (0, "no changes\n")


def test_a_correction_excuses_one_finding_against_one_release(checkout):
    def correct(release, *places):
        rows = [
            {"release": release, "id": "range-changed", "place": place, "reason": "always u64"}
            for place in places
        ]
        (checkout.golden / "corrections.json").write_text(json.dumps(rows))
        return checkout.run("update")

    checkout.edit(*WIDER)
    checkout.set_version(NEXT_PATCH)
    place = "Turn.number"
    assert correct("0.0.1", place)[0] == 1
    assert "Lagged.to is not a shape change" in correct(sw.__version__, place, "Lagged.to")[1]
    assert correct(sw.__version__, place)[0] == checkout.run("check")[0] == 0
    checkout.edit(*WIDER_TOO)
    assert checkout.run("update")[0] == 1


def test_a_frame_that_a_release_read_must_still_read(checkout):
    # With its goldens deleted, only the release remembers the frame.
    one_less = "{**given, 'le': 2**32 - 2} if given.get('le') == 2**32 - 1 else given"
    checkout.alter_schemas("int_schema", one_less)
    for path in checkout.golden.glob("frames/client/*"):
        path.unlink()
    status, printed = checkout.run("update")
    assert status == 1
    assert "frame-unreadable" in printed
    assert "/ask/ask_id" in printed


@pytest.mark.parametrize(
    ("schema", "keywords", "golden"),
    [
        ("bool_schema", "{}", "boolean-as-number"),
        ("int_schema", "{**given, 'strict': False}", "integer-as-text"),
        ("int_schema", "{**given, 'ge': given.get('ge') or None}", "u64-negative"),
        ("str_schema", "{**given, 'pattern': given.get('pattern', '').lstrip('^')}", "text-before"),
        ("str_schema", "{**given, 'pattern': given.get('pattern', '').rstrip('$')}", "text-after"),
    ],
)
def test_a_reader_that_has_gone_lax_fails_a_refused_golden(checkout, schema, keywords, golden):
    checkout.alter_schemas(schema, keywords)
    status, printed = checkout.run("check")
    assert status == 1
    assert re.search(f"{golden}.*: was read, and must be refused", printed)


def test_a_typed_variant_must_be_in_its_name_table(checkout):
    checkout.edit("frames/names.py", " select_model", "")
    checkout.set_version(NEXT_PATCH)
    status, printed = checkout.run("update")
    assert (status, "Command.select_model is typed" in printed) == (1, True)


def test_neither_version_may_decrease(checkout):
    checkout.edit("handshake.py", f"WIRE_V = {sw.WIRE_V}", f"WIRE_V = {sw.WIRE_V - 1}")
    checkout.set_version("0.0.1")
    status, printed = checkout.run("check")
    assert status == 1
    assert "WIRE_V decreased" in printed
    assert "is below the release" in printed


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("0.1.0", "0.1.9", False),
        ("0.9.0", "0.10.0", True),
        ("1.1.0", "1.2.0", False),
        ("1.9.0", "2.0.0", True),
    ],
)
def test_what_marks_a_break(old, new, breaks):
    assert is_break(old, new) is breaks
