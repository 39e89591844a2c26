"""Mutation testing of the kernel: remove one side condition at a time, and see whether `tests/kernel` notices.

Run as a script, with the stride through the mutants, it prints one line of JSON for each. It never imports certify
itself: each mutant is loaded from memory by a forked child.
"""

import ast
import importlib.machinery
import json
import os
import re
import resource
import sys
import tomllib
from functools import partial
from itertools import islice
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KERNEL, TESTS = ROOT / "certify/kernel", ROOT / "tests/kernel"
HARMLESS = tomllib.loads(Path(__file__).with_name("harmless_mutants.toml").read_text(encoding="utf-8"))
SOURCES = {path: path.read_text(encoding="utf-8") for path in sorted(KERNEL.glob("*.py"))}
LAXER = {ast.Gt: ast.GtE, ast.Lt: ast.LtE}
STRICTER = {lax: strict for strict, lax in LAXER.items()}


def _gives_up(node):
    """Whether a statement or a value is the kernel's way of refusing."""
    if isinstance(node, ast.Return | ast.Expr):
        return node.value is None or _gives_up(node.value)
    return isinstance(node, ast.Raise) or ast.unparse(node).startswith(("None", "False", "_misshapen("))


def _weakenings(test, refusing):
    """Conditions that let more through than `test`, which refuses when it is `refusing`."""
    yield ast.Constant(not refusing)
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        yield from (ast.UnaryOp(ast.Not(), weaker) for weaker in list(_weakenings(test.operand, not refusing))[1:])
    elif isinstance(test, ast.BoolOp):
        for i, operand in enumerate(test.values):
            is_separate = isinstance(test.op, ast.Or) == refusing
            for weaker in list(_weakenings(operand, refusing))[0 if is_separate else 1 :]:
                yield ast.BoolOp(test.op, [*test.values[:i], weaker, *test.values[i + 1 :]])
    elif isinstance(test, ast.Compare) and "limits." not in ast.unparse(test):
        for i, op in enumerate(test.ops):
            if other := (STRICTER if refusing else LAXER).get(type(op)):
                yield ast.Compare(test.left, [*test.ops[:i], other(), *test.ops[i + 1 :]], test.comparators)


def _changes(node):
    """Each way to remove a side condition from this node, as a field and its new value."""
    if isinstance(node, ast.If | ast.IfExp):
        # A condition that does not refuse admits a special case, and is the side condition of that.
        refusing = isinstance(node, ast.If) and _gives_up(node.body[-1])
        if refusing or not re.fullmatch(r"\w+ is None", ast.unparse(node.test)):  # or only looks in a cache
            yield from (("test", weaker) for weaker in _weakenings(node.test, refusing))
    elif isinstance(node, ast.Expr) and ast.unparse(node).startswith(("spend(", "_require")):
        yield "value", ast.Constant(None)
    elif isinstance(node, ast.Assign) and ast.unparse(node).startswith(("continuous[", "smooth[")):
        for i in range(len(node.targets)):
            yield "targets", [*node.targets[:i], ast.Name("_", ast.Store()), *node.targets[i + 1 :]]
    elif isinstance(node, ast.Call) and ast.unparse(node.func) == "derive":
        if len(node.args) == 4:
            premises = getattr(node.args[3], "elts", [None])
            for i in range(len(premises)):
                yield "args", [*node.args[:3], ast.List(premises[:i] + premises[i + 1 :], ast.Load())]
        if node.keywords and node.keywords[0].arg != "discharging":
            yield "keywords", []


def _nodes(tree, function=""):
    """Each node inside a function, with the name of that. What prints for debugging is left out."""
    for node in ast.iter_child_nodes(tree):
        name = node.name if isinstance(node, ast.FunctionDef) else function
        if name not in ("__repr__", "_sketch"):
            yield from [(node, name)] * bool(name)
            yield from _nodes(node, name)


def mutants():
    """The file and a description of each mutant, and a function that gives its text until the next one is drawn."""
    for path, source in SOURCES.items():
        tree = ast.parse(source)
        for node, function in list(_nodes(tree)):
            for field, value in list(_changes(node)):
                original, before = getattr(node, field), _shown(node)
                setattr(node, field, value)
                yield path, f"{path.stem}.{function}: {before} => {_shown(node)}", partial(ast.unparse, tree)
                setattr(node, field, original)


def _shown(node):
    return ast.unparse(node.test if isinstance(node, ast.If | ast.IfExp) else node)


def is_harmless(description):
    return any(description.startswith(tuple(starts)) for starts in HARMLESS.values())


def passes(sources):
    """Whether the kernel's tests pass with these texts in place of its files."""
    import pytest

    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    loader = importlib.machinery.SourceFileLoader
    get_code = loader.get_code
    loader.get_code = lambda self, name: (
        compile(sources[Path(self.path)], self.path, "exec") if Path(self.path) in sources else get_code(self, name)
    )
    for limit, value in ((resource.RLIMIT_CPU, 20), (resource.RLIMIT_AS, 2 << 30), (resource.RLIMIT_CORE, 0)):
        resource.setrlimit(limit, (value, value))
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    likely = [f"test_{path.stem}.py" for path in sources if sources[path] != SOURCES[path]] + ["test_work.py"]
    files = sorted(TESTS.glob("test_*.py"), key=lambda file: file.name not in likely)
    options = ["-x", "--noconftest", "--tb=no", "-p", "no:cacheprovider", "-p", "no:hypothesispytest"]
    os._exit(pytest.main([*options, *map(str, files)]))


if __name__ == "__main__":
    import flint  # noqa: F401  (loaded once, for all the children)
    import hypothesis.strategies  # noqa: F401
    import mpmath  # noqa: F401

    sys.path.insert(0, str(ROOT))  # rather than an installed copy, which no mutant would change
    harmful = (mutant for mutant in mutants() if not is_harmless(mutant[1]))
    for path, description, text in islice(harmful, 0, None, int(sys.argv[1])):
        print(json.dumps({"mutant": description, "survived": passes(SOURCES | {path: text()})}), flush=True)
    if not passes(SOURCES):
        sys.exit("the kernel's tests fail with no mutation")
