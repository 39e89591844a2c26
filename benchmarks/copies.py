"""A large library, made of copies of the bundled one.

Each copy has its own IDs, files, definitions and proof variables, and cites only itself and the axioms. The checker
interns terms, so plain copies would share nearly all of their work. The big operators, such as `sum`, are part of the
syntax and keep their one definition.
"""

import re
from pathlib import Path

from certify.library import entries, format
from certify.library.folders import BUNDLED, Folder
from certify.library.modules import AXIOMS, CLAIMS, PRELUDE, Item, Module
from certify.syntax.reading import BIG_OPERATORS

_WORD = re.compile(r'"[^"\n]*"|[a-z][a-z0-9]*(?:-[a-z0-9]+)*\.[a-z][a-z0-9.-]*[a-z0-9]|\w+')  # a title, an ID or a name


class _Copy:
    def __init__(self, original: Folder, tag: str) -> None:
        self.tag = tag
        self.modules = [module for module in original.modules.values() if module.name != AXIOMS]
        items = [item for module in self.modules for item in module.items]
        self.words = {item.name: f"{tag}.{item.name}" for item in items if item.kind in CLAIMS}
        kept = {*BIG_OPERATORS, "Pr"}  # `Pr` has its own syntax too, but is imported, and so is defined in each copy
        self.words |= {i.name: f"{i.name}_{tag}" for i in items if i.kind in ("define", "type") and i.name not in kept}

    def renamed(self, text: str) -> str:
        return _WORD.sub(lambda word: self.words.get(word[0], word[0]), text)

    def source(self, item: Item) -> str:
        if item.kind == "import":
            return f"import {self.tag}/{item.name}\n"
        if item.kind == "instance":
            return item.block.header.replace(item.name, self.words[item.name], 1)
        return self.renamed(item.block.header + item.block.proof)

    def entry(self, item: Item) -> bytes:
        entry = format.decode_entry(item.module.stored.section(item.kind)[item.name], item.module.file, item.name)
        entry.digest = entry.digest and entries.digest(self.renamed(item.block.proof))
        entry.statement = entry.statement if item.kind == "instance" else self.renamed(entry.statement)
        for row in entry.terms:
            if row[0] == "var":
                row[1] += self.tag
            elif row[0] == "const" and ":" in row[1]:
                where, _, name = row[1].rpartition(":")
                row[1] = f"{where and f'{self.tag}/{where}'}:{self.renamed(name)}"
        entry.steps = [["cite", self.renamed(row[1])] if row[0] == "cite" else row for row in entry.steps]
        return format.encode_entry(entry)

    def write(self, module: Module, root: Path) -> None:
        items = [item for item in module.items if not (item.kind == "define" and item.name in BIG_OPERATORS)]
        prelude = [other.name for other in module.direct_imports if other.name in PRELUDE[1:]]
        path = root / self.tag / f"{module.name}.cert"
        path.parent.mkdir(parents=True, exist_ok=True)
        text = [*[f"import {self.tag}/{name}\n" for name in prelude], *map(self.source, items)]
        path.write_text("".join(text), encoding="utf-8")
        definitions, theorems = (
            {self.renamed(item.name): self.entry(item) for item in items if item.kind in kinds}
            for kinds in (("define",), CLAIMS)
        )
        path.with_suffix(".json").write_bytes(format.encode_library(format.Contents(definitions, theorems)))


def write_copies(root: Path, count: int) -> None:
    original = Folder(BUNDLED)
    for number in range(count):
        copy = _Copy(original, f"copy{number}")
        for module in copy.modules:
            copy.write(module, root)
