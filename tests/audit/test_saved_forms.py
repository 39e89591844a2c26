"""How a file was saved or typed does not change the result."""

import pytest

import certify

SAVED = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace("  ", "\t").replace(" = ", "\t=\t"),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "typographic minus": lambda text: text.replace(" - ", " \u2212 ").replace("(-", "(\u2212").replace("[-", "[\u2212"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no last line end": lambda text: text.rstrip("\n"),
}
SAVED["all at once"] = lambda text: SAVED["byte-order mark"](SAVED["CRLF"](SAVED["typographic minus"](text)))
INSTANCE = """horizon = 4
threshold = "1 - exp(-1)"
[environment]
kind = "categorical"
values = [-1, 0.5]
probabilities = [["1 - 1/3", "1/3"], [0.5, 0.5]]
[policy]
kind = "greedy"
"""


@pytest.mark.parametrize("way", SAVED)
def test_the_bundled_sources_however_they_are_saved(library, workspace, way, size):
    names = size(["experts/weights", "instances/divergence"], library.folder.module_names())
    for module in map(library.folder.module, names):
        copy = workspace.root / f"{module.name}.cert"
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(SAVED[way](module.path.read_text(encoding="utf-8")).encode())
        copy.with_suffix(".json").write_bytes(module.certificate_path.read_bytes())
    results = certify.check()
    assert [result.why or result.warning for result in results if not result or result.warning] == []
    assert all(result.statement == library.result(library.item(result.id)).statement for result in results)


@pytest.mark.parametrize("way", SAVED)
def test_an_instance_however_it_is_saved(tmp_path, way):
    (tmp_path / "saved.toml").write_bytes(SAVED[way](INSTANCE).encode())
    assert certify.law(tmp_path / "saved.toml").to_json() == certify.law(INSTANCE).to_json()


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named_as_the_cause(workspace, encoding):
    for command, name in (("check", "saved.cert"), ("law", "saved.toml")):
        with open(name, "wb") as file:
            file.write("# Szepesvári\n".encode(encoding))
        run = workspace.run(command, name)
        assert run.status == 2 and "UTF-8" in run.err
