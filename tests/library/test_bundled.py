"""The library that ships."""

import certify
from certify.library import Library
from certify.library.folders import BUNDLED


def test_all_is_proved_with_no_assumption():
    assert [str(result) for result in certify.check(BUNDLED) if not result] == []


def test_only_one_file_takes_anything_on_trust():
    items = [item for items in Library.bundled().folder.claims.values() for item in items]
    taken = {(item.kind, item.module.name) for item in items if item.kind in ("axiom", "postulate")}
    assert taken == {("axiom", "foundations/axioms")}
