"""How the kernel refuses."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from certify.kernel.terms import Term


class RuleError(Exception):
    """A side condition failed. `term` is the culprit, where there is one."""

    def __init__(self, rule: str, reason: str, term: "Term | None" = None) -> None:
        super().__init__(f"{rule}: {reason}")
        self.rule = rule
        self.reason = reason
        self.term = term


class LimitError(RuleError):
    """The work asked for is past one of the limits in `limits.py`."""
