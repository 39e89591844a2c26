"""What the child process does with one request."""

from collections.abc import Iterator

from flint import fmpq

from certify.errors import InputError
from certify.kernel.errors import LimitError
from certify.kernel.types import REAL
from certify.provers.claims.deciding import Progress, decide
from certify.provers.claims.reading import Reader
from certify.provers.claims.result import ProveResult, Request
from certify.provers.expressions import value_of
from certify.syntax.parser import parse_expression
from certify.syntax.scope import ClaimScope


def _tolerance(text: str) -> fmpq:
    try:
        value = value_of(ClaimScope().term(parse_expression(text), REAL))
    except InputError:
        value = None
    if value is None or not value >= fmpq(1, 10**100):
        raise InputError(f"the tolerance must be a number of at least 1e-100, such as 0.001 or 1/50, not {text!r}")
    return value


def _answers(request: Request, reader: Reader, progress: Progress | None) -> Iterator[ProveResult]:
    if request.best is None and request.start is None:
        return decide(reader.claim, request.deadline, progress)
    from certify.provers.claims.thresholds import best_constant, least_start

    if request.best is None:
        return least_start(reader.claim, reader.variable(request.start or ""), request.deadline)
    return best_constant(reader.claim, reader.variable(request.best), _tolerance(request.tolerance), request.deadline)


def answers_to(request: Request, progress: Progress | None = None) -> Iterator[ProveResult]:
    """Ever fuller answers, of which the last is final."""
    try:
        reader = Reader(request)
        for answer in _answers(request, reader, progress):
            yield answer._replace(notes=(*answer.notes, *reader.slips(answer)))
    except LimitError as error:
        raise InputError(f"the claim is past a limit: {error.reason}") from None
    except RecursionError:
        raise InputError("the claim is nested too deeply") from None
