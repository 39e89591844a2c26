"""Put the parser's table into the wheel. A read-only installation would otherwise build it in every run."""

import runpy
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class TableHook(BuildHookInterface):
    def initialize(self, version, build_data):
        self._scratch = tempfile.TemporaryDirectory()
        if version != "editable":
            syntax, file = Path(self.root, "certify", "syntax"), Path(self._scratch.name, "grammar.table")
            grammar = (syntax / "grammar.lark").read_text(encoding="utf-8")
            file.write_bytes(runpy.run_path(str(syntax / "table.py"))["encode"](grammar))
            build_data["force_include"][str(file)] = "certify/syntax/grammar.table"

    def finalize(self, version, build_data, artifact_path):
        self._scratch.cleanup()
