import pytest

import sprawl_wire as sw
from sprawl_wire import contract

FRAME, BYTES = sw.Lagged(from_=3, to=7), b'{"lagged":{"from":3,"to":7}}\n'


def test_update_writes_the_bytes_and_a_newline_which_then_pass(tmp_path):
    path = tmp_path / "new" / "lagged.json"
    contract.assert_golden(sw.Lagged(from_=0, to=0), path, update=True)
    contract.assert_golden(FRAME, path, update=True)
    assert path.read_bytes() == BYTES
    contract.assert_golden(FRAME, str(path))


def test_a_missing_file_fails_and_is_not_written(tmp_path):
    with pytest.raises(AssertionError, match=r"no such file\n.*update=True"):
        contract.assert_golden(FRAME, tmp_path / "lagged.json")
    assert [*tmp_path.iterdir()] == []


@pytest.mark.parametrize(
    ("stored", "said"),
    [
        (BYTES.replace(b"7", b"8"), "byte 26, at '/lagged/to'"),
        (BYTES.replace(b"7", b"7.0"), "at '/lagged/to'"),
        (BYTES.replace(b"7", b'7,"more":1'), "at '/lagged/more'"),
        (BYTES.replace(b":", b": "), "only in layout"),
        (BYTES[:-1], "one LF"),
        (BYTES + b"\n", "blank line"),
        (BYTES.replace(b"\n", b"\r\n"), "CRLF"),
        (b"\xef\xbb\xbf" + BYTES, "BOM"),
        (b"", "not JSON"),
        (b"\xff", "not JSON"),
    ],
)
def test_any_other_bytes_fail_with_the_cause_and_are_left_alone(tmp_path, stored, said):
    (path := tmp_path / "lagged.json").write_bytes(stored)
    with pytest.raises(AssertionError, match=said):
        contract.assert_golden(FRAME, path)
    assert path.read_bytes() == stored


def test_the_error_shows_neither_token(tmp_path):
    contract.assert_golden(sw.hello("canary one"), tmp_path / "hello.json", update=True)
    with pytest.raises(AssertionError, match="/hello/token") as caught:
        contract.assert_golden(sw.hello("canary two"), tmp_path / "hello.json")
    assert "canary" not in str(caught.value)


@pytest.mark.parametrize("update", [False, True])
def test_a_folder_in_the_files_place_is_a_contract_error(tmp_path, update):
    with pytest.raises(contract.ContractError):
        contract.assert_golden(FRAME, tmp_path, update=update)
