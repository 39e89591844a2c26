"""A folder of sources: which files belong to it, and where each ID and each name is declared."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from certify.errors import InputError
from certify.files import is_source
from certify.kernel.terms import Symbol
from certify.library.modules import AXIOMS, CLAIMS, Item, Module

Target = str | os.PathLike[str]
NAME = "certificates"
_PACKAGE = Path(__file__).resolve().parents[1]
BUNDLED = _PACKAGE / NAME if (_PACKAGE / NAME).is_dir() else _PACKAGE.parent / NAME  # in a wheel; in a checkout


def files_under(root: Path, suffix: str | tuple[str, ...], *, deep: bool = True) -> Iterator[Path]:
    """The files with this suffix, in a fixed order. Hidden names and virtual environments are left out."""
    for directory, directories, files in os.walk(root):
        if "pyvenv.cfg" in files and Path(directory) != root:
            directories.clear()
            continue
        directories[:] = sorted(name for name in directories if deep and not name.startswith("."))
        yield from (Path(directory, name) for name in sorted(files) if name.endswith(suffix) and name[0] != ".")


def sources_under(root: Path, *, deep: bool = True) -> list[Path]:
    """The sources, with any broken links to one, which are reported when they are read."""
    return [path for path in files_under(root, ".cert", deep=deep) if is_source(path) or not os.path.isfile(path)]


class Folder:
    """The sources under `root`. Any folder but the bundled library builds on that, its `parent`.

    Unless `deep`, only the files directly in `root` and those they import belong to it.
    """

    def __init__(self, root: Path, *, deep: bool = True) -> None:
        self.root, self.deep = root.resolve(), deep
        self.modules: dict[str, Module] = {}
        self.claims: dict[str, list[Item]] = {}
        self.names_under: dict[Symbol, tuple[str, ...]] = {}  # which of its names lie under a symbol, once asked
        self._definitions: dict[str, list[Item]] = {}
        for path in sources_under(self.root, deep=deep):
            self.add(path)

    def add(self, path: Path) -> Module:
        """The module of the file at `path`, under the root, which is read if it is new."""
        pending = [path]
        while pending:
            if (file := self._name(pending.pop())) not in self.modules:
                module = self.modules[file] = Module(self, file)
                for item in module.items:
                    if item.kind in CLAIMS:
                        self.claims.setdefault(item.name, []).append(item)
                    elif item.kind == "import" and not self.deep and (found := source_in(self.root, item.name)):
                        pending.append(found)
                for name, item in module.names.items():
                    self._definitions.setdefault(name, []).append(item)
        return self.modules[self._name(path)]

    def _name(self, path: Path) -> str:
        return path.relative_to(self.root).with_suffix("").as_posix()

    @cached_property
    def parent(self) -> "Folder | None":
        return None if self.root == BUNDLED else Folder(BUNDLED)

    @property
    def bundled(self) -> "Folder":
        return self.parent or self

    def module(self, name: str) -> Module | None:
        return self.modules.get(name) or self.bundled.modules.get(name)

    def module_names(self) -> list[str]:
        return [*(self.bundled.modules | self.modules)]

    def claim(self, id: str) -> Item | None:
        found = self.claims.get(id) or self.bundled.claims.get(id)
        return found[0] if found else None

    def ids(self) -> list[str]:
        return [*(self.bundled.claims | self.claims)]

    def definitions_of(self, name: str) -> list[Item]:
        """Every definition or alias of this name, here or in the bundled library."""
        return self._definitions.get(name, []) + (self.parent.definitions_of(name) if self.parent else [])


def source_in(root: Path, name: str) -> Path | None:
    """The file that `import name` means in the folder `root`, if it is there."""
    path = root / f"{name}.cert"
    return path if path.is_relative_to(root) and ".." not in name and os.path.isfile(path) else None


def library_root(folder: Target | None) -> Path:
    if folder is None:
        return Path(NAME).resolve() if Path(NAME).is_dir() else BUNDLED
    if not os.path.isdir(folder):
        raise InputError("there is no such folder", os.fspath(folder))
    return root_of(Path(folder).resolve())[0]


def overlooked() -> str | None:
    """A folder of sources in or above the working directory, if `library_root(None)` passes it over."""
    here = Path.cwd()
    if library_root(None) != BUNDLED or here.is_relative_to(BUNDLED.parent):
        return None
    if sources_under(here, deep=False):
        return "."
    return next((os.path.relpath(above / NAME) for above in here.parents if os.path.isdir(above / NAME)), None)


def root_of(path: Path) -> tuple[Path, bool]:
    """The root of the folder that an absolute path belongs to, and whether all that lies under it belongs too."""
    is_folder = path.is_dir()
    start = path if is_folder else path.parent
    if is_folder and (path / NAME).is_dir():
        return (path / NAME).resolve(), True
    for candidate in (start, *start.parents):
        if candidate.name == NAME or source_in(candidate, AXIOMS):
            return candidate, True
    nearby = Folder(start, deep=is_folder)
    imports = {item.name for module in nearby.modules.values() for item in module.items if item.kind == "import"}
    missing = [name for name in imports if nearby.module(name) is None]
    for candidate in start.parents:
        if any(source_in(candidate, name) for name in missing):
            return candidate, False
    return start, is_folder
