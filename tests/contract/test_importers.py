"""What code that imports the library uses: a lock file and the exports."""

import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sprawl_wire as sw
from sprawl_wire import contract, rules
from support import GOLDEN, ROOT, cli

CURRENT = contract.current()


@pytest.fixture
def lock(capsys, tmp_path):
    path = tmp_path / "wire.lock.json"
    path.write_text(cli(capsys, "export", "contract")[1])
    return path


def test_an_unchanged_wire_passes_however_the_lock_was_saved(capsys, lock):
    reformatted = json.dumps(json.loads(lock.read_text()), sort_keys=True, indent=4)
    lock.write_bytes(f"\ufeff\n{reformatted}\n\n".replace("\n", "\r\n").encode())
    contract.assert_unchanged(lock)
    assert cli(capsys, "diff", "--exit-code", lock) == (0, "no changes\n", "")


def test_even_a_lawful_change_fails_and_is_explained(capsys, lock):
    pinned = json.loads(lock.read_text())
    lock.write_text(json.dumps(pinned | {"wire_v": 1}))
    with pytest.raises(
        AssertionError, match=f"wire-version-changed at WIRE_V: 1 -> {pinned['wire_v']}"
    ):
        contract.assert_unchanged(str(lock))
    assert cli(capsys, "diff", lock)[0] == 0
    assert cli(capsys, "diff", "--exit-code", lock, GOLDEN / "contract.json")[0] == 1


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (None, "No such file"),
        (lambda data: data[:500], "not JSON"),
        (lambda data: b"", "not JSON"),
        (lambda data: b'{"name":"left-pad"}', "not a sprawl-wire contract"),
        (lambda data: b"[]", "not a sprawl-wire contract"),
        (lambda data: data.decode().encode("utf-16"), "not UTF-8"),
        (lambda data: b'{"format":99}', "upgrade sprawl-wire"),
        (lambda data: data.replace(b'"bits"', b'"bytes"'), "damaged"),
        (lambda data: data.replace(b'"u32": {', b'"u33": {'), "'u32' is not described"),
        (lambda data: data.replace(b'"u32?"', b'"[u32"'), "damaged"),
        (lambda data: data.replace(b'"u32": {', b'"u32?": {'), "not a type's name"),
        (lambda data: data.replace(b'"stored"', b'"kept"'), "'stored' is missing"),
        (lambda data: data.replace(b'"Usage": {', b'"Use": {'), "'Usage' is not described"),
        (lambda data: data.replace(b'"u32?"', b'"ClientFrame"'), "holds itself"),
        (lambda data: data.replace(b'"u32?"', b'"u32%s"' % (b"?" * 5000)), "too deep"),
        (lambda data: data.replace(b"[]", b"[" * 500 + b"]" * 500), "too deep"),
        (lambda data: b"[" * 100_000, "not JSON"),
    ],
)
def test_a_bad_lock_file_exits_2_with_one_line(capsys, lock, damage, said):
    lock.write_bytes(damage(lock.read_bytes())) if damage else lock.unlink()
    status, printed, complaint = cli(capsys, "diff", "--exit-code", lock)
    assert (status, printed, complaint.count("\n")) == (2, "", 1)
    assert said in complaint
    with pytest.raises(contract.ContractError):
        contract.assert_unchanged(lock)


@settings(max_examples=60)
@given(st.data())
def test_no_damage_to_a_contract_raises_anything_but_a_contract_error(tmp_path_factory, data):
    damaged = node = contract.current()
    while isinstance(node, dict | list) and node:
        parent, step = (
            node,
            data.draw(st.sampled_from([*node] if isinstance(node, dict) else range(len(node)))),
        )
        node = parent[step] if data.draw(st.integers(0, 9)) else None
    parent[step] = data.draw(st.sampled_from([None, -1, "", "Raw", "[u64]", "Answer", [], {}]))
    (lock := tmp_path_factory.getbasetemp() / "damaged.json").write_text(contract.dumps(damaged))
    try:
        loaded = contract.load(lock)
    except contract.ContractError:
        return
    assert bool(contract.diff(loaded, CURRENT)) == bool(contract.diff(CURRENT, loaded))


def test_a_lock_of_format_1_has_no_finding_for_what_it_lacks(capsys, tmp_path):
    # Without these two keys, the file is byte for byte what 0.1.0's `export contract` prints.
    released = json.loads((GOLDEN / "released" / "0.1.0.json").read_bytes())
    del released["release"], released["frames"]
    (lock := tmp_path / "wire.lock.json").write_text(contract.dumps(released))
    old = contract.load(lock)
    assert old["format"] == 1
    findings = contract.diff(old, CURRENT)
    assert ("arm-typed", "Query.history") in [(finding.id, finding.place) for finding in findings]
    findings += contract.diff(CURRENT, old)
    assert contract.ChangeClass.PACKAGE not in [finding.class_ for finding in findings]

    same_wire = {key: CURRENT[key] for key in old} | {"format": 1}
    lock.write_text(contract.dumps(same_wire))
    assert cli(capsys, "diff", "--exit-code", lock) == (0, "no changes\n", "")


def test_every_released_contract_still_opens():
    releases = sorted((ROOT / "golden" / "released").glob("*.json"))
    assert releases
    for path in releases:
        assert contract.load(path) == json.loads(path.read_bytes())


def fits_schema(path):
    schema = json.loads((GOLDEN / "wire.schema.json").read_bytes())
    root = {"$ref": f"#/$defs/{path.parent.name.title()}Frame", "$defs": schema["$defs"]}
    return jsonschema.Draft202012Validator(root).is_valid(json.loads(path.read_bytes()))


def test_the_json_schema_passes_every_golden(capsys):
    exported = cli(capsys, "export", "json-schema")[1]
    assert exported == (GOLDEN / "wire.schema.json").read_text()
    jsonschema.Draft202012Validator.check_schema(json.loads(exported))
    readable = [*GOLDEN.glob("frames/*/*.json"), *GOLDEN.glob("earlier/*/*.json")]
    assert [path.name for path in readable if not fits_schema(path)] == []


def test_the_json_schema_refuses_all_that_it_can_express():
    assert {path.stem for path in GOLDEN.glob("refused/*/*.json") if fits_schema(path)} == {
        "integer-as-float",
        "payload-with-float",
        "lone-surrogate",
        "not-a-number",
        "nested-128-levels",
    }


def test_the_json_schema_passes_stored_payloads_and_refuses_a_renamed_key():
    schema = json.loads((GOLDEN / "wire.schema.json").read_bytes())
    fits = jsonschema.Draft202012Validator({"$ref": "#/$defs/Payloads", "$defs": schema["$defs"]})
    lines = (ROOT / "tests" / "stored" / "ledger-0.1.0.jsonl").read_bytes().splitlines()
    for event in map(sw.EventRecord.model_validate_json, lines):
        if payload := rules.read_payload(event):
            fits.validate({event.kind.value: payload.payload().value()})
    assert fits.is_valid({"endpoint_lost": {"name": "house"}})
    assert not fits.is_valid({"endpoint_lost": {"endpoint": "house"}})
