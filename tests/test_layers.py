"""A layer imports only the layers listed before it."""

import ast
import runpy
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import sprawl_wire
from sprawl_wire import _codec

PACKAGE = Path(sprawl_wire.__file__).parent
LAYERS = [
    *("_version", "errors", "_codec", "frames", "framing", "handshake", "protocol"),
    "",  # `import sprawl_wire` gathers all that comes before.
    *(f"rules.{part}" for part in ("text", "providers", "calls", "ledger", "setup", "accounting")),
    *("rules", "contract", "contract.gate", "cli", "testing", "__main__"),
]
FILES = {
    ".".join(
        part for part in path.relative_to(PACKAGE).with_suffix("").parts if part != "__init__"
    ): path
    for path in sorted(PACKAGE.rglob("*.py"))
}
"""By each module's dotted name inside the package."""


def longest_prefix(name, among):
    while name not in among:
        name = name.rpartition(".")[0]
    return name


def layer_of(name):
    return LAYERS.index(longest_prefix(name, LAYERS))


def imports_of(module):
    """Each dotted name inside the package that `module` imports, even within a function."""
    package = ".".join(FILES[module].relative_to(PACKAGE.parent).parent.parts)
    for node in ast.walk(ast.parse(FILES[module].read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = alias.name
                if isinstance(node, ast.ImportFrom):
                    name = f"{resolve_name('.' * node.level + (node.module or ''), package)}.{name}"
                top, _, inner = name.partition(".")
                # The one exception, which a test below bounds: `WireError.refusal` is a frame.
                if top == "sprawl_wire" and not (module == "errors" and inner.startswith("frames")):
                    yield inner


@pytest.mark.parametrize("module", FILES)
def test_a_module_imports_only_earlier_layers_and_the_codecs_front_door(module):
    front_door = ["_codec", *(f"_codec.{name}" for name in _codec.__all__)]
    for name in imports_of(module):
        assert layer_of(name) <= layer_of(module), name
        if name.startswith("_codec") and not module.startswith("_codec"):
            assert name in front_door


def test_every_part_of_the_package_and_of_rules_has_a_layer():
    parts = {name for name in FILES if name.rpartition(".")[0] in ("", "rules")}
    assert parts <= set(LAYERS)


def test_no_modules_import_each_other():
    graph = {module: {longest_prefix(n, FILES) for n in imports_of(module)} for module in FILES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(FILES)


def test_errors_imports_a_frame_only_when_refusal_is_called():
    # Run as a lone file, it fails on any import from the package that it makes while loading.
    runpy.run_path(str(PACKAGE / "errors.py"))
    importing = [
        function.name
        for function in ast.walk(ast.parse((PACKAGE / "errors.py").read_bytes()))
        if isinstance(function, ast.FunctionDef)
        and any(isinstance(node, ast.ImportFrom) for node in ast.walk(function))
    ]
    assert importing == ["refusal"]


def test_importing_the_package_loads_nothing_after_protocol():
    program = "import sys, sprawl_wire; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    layers = {name.split(".")[1] for name in loaded if name.startswith("sprawl_wire.")}
    assert "frames" in layers
    assert layers <= set(LAYERS[: LAYERS.index("")])
