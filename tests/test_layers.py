"""A layer imports only the layers listed before it."""

import ast
import runpy
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import sprawl_wire
from sprawl_wire import _codec

PACKAGE = Path(sprawl_wire.__file__).parent
LAYERS = [
    *("_version", "errors", "_codec", "frames", "framing", "handshake", "protocol"),
    "__init__",  # `import sprawl_wire` gathers all that comes before.
    *("rules", "contract", "cli", "testing", "__main__"),
]
MODULES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))


def layer_of(steps):
    """`steps` is a dotted path inside the package. What is no layer is a name in `__init__`."""
    return steps[0] if steps and steps[0] in LAYERS else "__init__"


def imports_of(module):
    """Each dotted path inside the package that `module` imports, even within a function."""
    package = ".".join(["sprawl_wire", *module.parent.parts])
    for node in ast.walk(ast.parse((PACKAGE / module).read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = alias.name
                if isinstance(node, ast.ImportFrom):
                    name = f"{resolve_name('.' * node.level + (node.module or ''), package)}.{name}"
                top, *steps = name.split(".")
                if top == "sprawl_wire":
                    yield steps


@pytest.mark.parametrize("module", MODULES, ids=str)
def test_a_module_imports_only_earlier_layers_and_the_codecs_front_door(module):
    layer = Path(module.parts[0]).stem
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    for steps in imports_of(module):
        # The one exception, which the next test bounds: `WireError.refusal` is a frame.
        if (layer, layer_of(steps)) != ("errors", "frames"):
            assert layer_of(steps) in allowed, ".".join(steps)
        if layer_of(steps) == "_codec" != layer:
            assert steps[1:] in ([], *([name] for name in _codec.__all__)), ".".join(steps)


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
    assert layers <= set(LAYERS[: LAYERS.index("__init__")])
