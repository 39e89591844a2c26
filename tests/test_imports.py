"""Imports point one way, towards the kernel, and checking loads nothing that searches."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import certify

PACKAGE = Path(certify.__file__).parent
LAYERS = {
    "errors": 0,
    "kernel": 0,
    "files": 1,
    "syntax": 2,
    "library": 3,
    "provers": 4,
    "laws": 4,
    "publish": 5,
    "api": 6,
    "__init__": 6,
    "cli": 7,
    "__main__": 8,
}
SOURCES = sorted(PACKAGE.rglob("*.py"))


def imports(node, lazy=False):
    """Each imported name in full, and whether it is imported only when a function runs."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import):
            yield from ((alias.name, lazy) for alias in child.names)
        elif isinstance(child, ast.ImportFrom):
            assert child.level == 0, "imports are absolute"
            yield from ((f"{child.module}.{alias.name}", lazy) for alias in child.names)
        else:
            yield from imports(child, lazy or isinstance(child, ast.FunctionDef))


def parts_and_imports():
    for path in SOURCES:
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for name, lazy in imports(ast.parse(path.read_text(encoding="utf-8"))):
            yield path, part, name.split("."), lazy


def test_imports_point_towards_the_kernel():
    wrong = []
    for path, part, name, lazy in parts_and_imports():
        if name[0] == "certify" and name[1:2] not in ([], [part], ["__version__"]):
            target = name[1] if name[1] in LAYERS else "__init__"
            on_demand = lazy and part == "library" and target in ("provers", "laws")
            if LAYERS[target] > LAYERS[part] and not on_demand:
                wrong.append(f"{path} imports {'.'.join(name)}")
    assert not wrong


def test_the_kernel_stands_alone():
    names = {tuple(name[:2]) for _, part, name, _ in parts_and_imports() if part == "kernel"}
    outside = {name for name in names if name[0] not in (*sys.stdlib_module_names, "flint")}
    assert outside == {("certify", "kernel")}


def test_the_kernel_relies_on_no_assert_and_no_float():
    for path in (PACKAGE / "kernel").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            assert not isinstance(node, ast.Assert), f"{path}:{node.lineno}"
            assert not (isinstance(node, ast.Constant) and isinstance(node.value, float)), f"{path}:{node.lineno}"


def modules_loaded_by(code):
    script = f"import sys\n{code}\nprint(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True, cwd=PACKAGE.parent
    )
    return set(done.stderr.split())


@pytest.mark.parametrize("command", ["check", "regenerate --check"])
def test_checking_loads_no_prover_and_no_solver(command):
    words = [*command.split(), "certificates/foundations", "certificates/analysis/algebra.cert"]
    loaded = modules_loaded_by(f"import certify.cli\nassert certify.cli.run({words}) == 0")
    assert "certify.kernel.replay" in loaded
    assert not loaded & {"certify.provers", "sympy", "mpmath", "numpy", "scipy", "highspy", "clarabel", "rich"}


def test_importing_the_package_loads_nothing_else():
    assert {name for name in modules_loaded_by("import certify") if name.startswith(("certify", "flint"))} == {
        "certify"
    }
