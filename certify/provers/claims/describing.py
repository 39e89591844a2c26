"""Terms and points as the plain data of an answer."""

from flint import arb, fmpq

from certify.kernel import symbols as s
from certify.kernel.normal import is_numeric, meaning
from certify.kernel.terms import Num, Term, number, transform
from certify.kernel.types import INT
from certify.provers.claims.claim import Claim
from certify.provers.claims.evaluation import Number, evaluate, precision, sign
from certify.provers.claims.refuting import deciding_parts
from certify.provers.claims.result import ProveResult, Sides, Tree, Value
from certify.provers.claims.solving import as_real
from certify.provers.claims.terrain import Point, tidy
from certify.provers.derived import conjuncts_of, negate
from certify.provers.expressions import COMPARISONS, replace
from certify.syntax import latex, text

_DIGITS = 12
_MOST_DIGITS = 150
_PRECISIONS = (512, 4096, 32768)


def understood(claim: Claim) -> ProveResult:
    """An answer that holds the input as it was read, and no verdict yet."""
    named = [variable for variable, _ in claim.lets]
    return ProveResult(
        "unknown",
        text.show(claim.conclusion),
        tuple(map(text.show, claim.assumptions)),
        tuple(f"{variable.name} = {text.show(value)}" for variable, value in claim.lets),
        tuple(variable.name for variable in (*claim.variables, *named) if variable.type is INT),
        latex.show(claim.conclusion),
    )


def _tree(term: Term) -> Tree:
    if isinstance(term, Num):
        return "number", int(term.value.p), int(term.value.q)
    return str(term.symbol), *map(_tree, term.args)


def _as_fraction(term: Term, _: int) -> Term | None:
    """The printers would write a rational as a decimal where they can."""
    if not isinstance(term, Num) or term.value.q == 1:
        return None
    fraction = s.DIV(number(fmpq(abs(term.value.p))), number(fmpq(term.value.q)))
    return fraction if term.value > 0 else s.NEG(fraction)


def _sharp(term: Term) -> Number:
    """The value to many digits; zero if no precision tells it from zero."""
    for bits in _PRECISIONS:
        value: Number = evaluate(term, bits)
        if isinstance(value, fmpq) or (value.is_finite() and value.rel_accuracy_bits() > 500):
            return value
    return fmpq(0) if sign(value) == 0 else value


def _decimal(x: Number, digits: int) -> str:
    with precision(_PRECISIONS[0]):
        mantissa, e, exponent = arb(x).str(digits, radius=False).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent


def value_of(term: Term, digits: int = _DIGITS) -> Value:
    """A closed term as a value, with that many significant digits in its decimal."""
    term = tidy(as_real(term))
    shown = transform(term.args[0] if term.symbol is s.TO_REAL else term, _as_fraction)
    exact = str(term.value) if isinstance(term, Num) else text.show(shown)
    return Value(exact, latex.show(shown), _decimal(_sharp(term), digits), _tree(term))


def values_of(point: Point) -> dict[str, Value]:
    return {text.show(unknown): value_of(term) for unknown, term in point.items()}


def sides_at(claim: Claim, point: Point) -> Sides | None:
    """The first comparison of the conclusion that fails at the point, with digits enough to see that it does."""
    failure = deciding_parts(negate(replace(claim.expanded(claim.conclusion), point)))
    for written in conjuncts_of(claim.conclusion):
        closed = replace(claim.expanded(written), point)
        comparison = closed.args[0] if closed.symbol is s.NOT else closed
        is_failure = meaning(closed) == -meaning(failure[0])
        if is_failure and comparison.symbol in COMPARISONS and is_numeric(comparison.args[0]):
            left, right = map(as_real, comparison.args)
            gap, digits = _sharp(s.SUB(left, right)), _DIGITS
            size = abs(arb(_sharp(left)))
            while gap != 0 and digits < _MOST_DIGITS and abs(arb(gap)) * arb(10) ** (digits - 3) < size:
                digits += 1
            difference = s.SUB(left, right) if gap != 0 else number(0)
            return Sides(text.show(written), value_of(left, digits), value_of(right, digits), value_of(difference, 6))
    return None
