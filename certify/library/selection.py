"""What the IDs and paths on a command line stand for."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from certify.errors import InputError, suggestion
from certify.files import is_source, shown
from certify.library.folders import Folder, Target, files_under, library_root, root_of, sources_under
from certify.library.modules import Item, Module

_MARK = b'"certify-'  # near the start of every certificate file


class Job(NamedTuple):
    """A whole source file, or some IDs in it, in a form that another process can take."""

    root: Path
    deep: bool
    path: Path
    ids: tuple[str, ...] | None


class Selection:
    """Source files or IDs in them (`wanted`), certificate files with no source (`files`), and words that name nothing.

    IDs are looked up in `folder`; by default that is `./certificates` if it exists, else the bundled library.
    """

    def __init__(self, targets: Iterable[Target] = (), folder: Target | None = None) -> None:
        self._root = library_root(folder)
        self._folders: dict[tuple[Path, bool], Folder] = {}
        self.wanted: dict[Module, dict[str, None] | None] = {}  # None stands for the whole file
        self.files: dict[str, bool] = {}  # whether each was named, rather than found in a folder
        self.errors: dict[str, InputError] = {}
        for target in list(targets) or [self._root]:
            try:
                self._add(os.fspath(target))
            except InputError as error:
                self.errors[os.fspath(target)] = error

    @cached_property
    def folder(self) -> Folder:
        return self.open(self._root, True)

    def open(self, root: Path, deep: bool) -> Folder:
        if (root, deep) not in self._folders:
            self._folders[root, deep] = Folder(root, deep=deep)
        return self._folders[root, deep]

    def _add(self, word: str) -> None:
        id = word.removeprefix("cert:")
        if os.path.isdir(word):
            self._add_folder(Path(word).resolve())
        elif os.path.isfile(word):
            self._add_file(word)
        elif os.path.exists(word):
            raise InputError("this is not a regular file", word)
        elif word.endswith(".json") and os.path.isfile(word.removesuffix("json") + "cert"):
            self._add_file(word)
        elif item := self.folder.claim(id):
            ids = self.wanted.setdefault(item.module, {})
            if ids is not None:
                ids[id] = None
        elif self.folder.claim(id.partition("@")[0]):
            raise InputError(f"give the ID {id.partition('@')[0]} alone; `certify show` and `certify links` check pins")
        elif os.sep in word or word.endswith((".cert", ".json")):
            raise InputError("there is no such file or folder", word)
        else:
            unread = "".join(f"\n{module.error}" for module in self.folder.modules.values() if module.error)
            raise InputError(f"there is no certificate {id}{suggestion(id, self.folder.ids())}{unread}")

    def _add_file(self, word: str) -> None:
        path = Path(word).parent.resolve() / Path(word).name
        source = path.with_suffix(".cert")
        if path.suffix in (".cert", ".json") and is_source(source):
            self.wanted[self.open(*root_of(source)).add(source)] = None
        else:
            self.files[word] = True

    def _add_folder(self, path: Path) -> None:
        folder = self.open(*root_of(path))
        path = path if path.is_relative_to(folder.root) else folder.root
        sources = dict.fromkeys(sources_under(path))
        self.wanted.update(dict.fromkeys([folder.add(source) for source in sources]))
        others = [file for file in files_under(path, (".json", ".cert")) if file.with_suffix(".cert") not in sources]
        files = [shown(file) for file in others if is_certificate(file)]
        self.files.update(dict.fromkeys(files, False))
        if not sources and not files:
            raise InputError("there is nothing to check in this folder", shown(path))

    def jobs(self) -> list[Job]:
        return [
            Job(
                module.folder.root,
                module.folder.deep,
                module.path,
                None if ids is None else tuple(ids),
            )
            for module, ids in self.wanted.items()
        ]

    def items(self) -> list[Item]:
        return [item for module, ids in self.wanted.items() for item in items_of(module, ids)]


def items_of(module: Module, ids: Iterable[str] | None) -> list[Item]:
    """The blocks of a file that have these IDs, or all of them."""
    if ids is None:
        return module.items
    return [item for id in ids for item in module.folder.claims[id] if item.module is module]


def is_certificate(path: Path) -> bool:
    """Whether a JSON file found in a folder is one of ours, whole or not. One that cannot be opened may be."""
    if not path.is_file():
        return False
    try:
        with path.open("rb") as stream:
            return _MARK in stream.read(1024)
    except OSError:
        return True
