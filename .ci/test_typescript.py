"""golden/wire.ts under `tsc --strict`. TSC names the compiler."""

import os
import subprocess

import pytest

import sprawl_wire as sw
from sprawl_wire.contract.exports import typescript
from support import GOLDEN

SWITCH = """
export function inWords(source: wire.FigureFrom): string {
  switch (source) {
    case "person": case "upstream": case "registered": case "preset": case "policy":
      return source;
    default:
      return source satisfies never;
  }
}
"""


@pytest.fixture
def errors_in(tmp_path):
    def compile_(program, types=None):
        (tmp_path / "wire.ts").write_text(types or (GOLDEN / "wire.ts").read_text())
        (tmp_path / "main.ts").write_text(f'import * as wire from "./wire";\n{program}', "utf-8")
        command = [os.environ["TSC"], "--strict", "--noEmit", "--lib", "es2022", "main.ts"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert bool(done.returncode) == bool(done.stdout)
        return done.stdout

    return compile_


def typed(path):
    return f"({path.read_text('utf-8')}) satisfies wire.{path.parent.name.title()}Frame;\n"


def test_every_golden_fits_its_type(errors_in):
    goldens = [*GOLDEN.glob("frames/*/*.json"), *GOLDEN.glob("earlier/*/*.today.json")]
    constants = (
        f'wire.WIRE_V satisfies {sw.WIRE_V}; wire.SCHEMA_HASH satisfies "{sw.schema_hash()}";'
    )
    assert goldens
    assert errors_in("".join(map(typed, goldens)) + constants) == ""


@pytest.mark.parametrize(
    "name", ["put-secret", "bare-query-with-body", "third-increment", "pair-of-three"]
)
def test_the_unions_and_pairs_are_closed(errors_in, name):
    (path,) = GOLDEN.glob(f"refused/*/{name}.json")
    assert "main.ts(2," in errors_in(typed(path))


def test_a_payload_has_the_type_of_its_kind(errors_in):
    program = '({{ {}: "house" }}) satisfies wire.Payloads["endpoint_lost"];'
    assert errors_in(program.format("name")) == ""
    assert "main.ts(2," in errors_in(program.format("endpoint"))


def test_an_exhaustive_switch_stops_compiling_when_an_enum_member_is_added(errors_in):
    assert errors_in(SWITCH) == ""
    later = typescript().replace("export type FigureFrom =", 'export type FigureFrom = | "guess"')
    assert "guess" in errors_in(SWITCH, later)
