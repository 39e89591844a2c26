"""Normal forms: arithmetic as polynomials over opaque atoms, and a number for what any term means.

Two terms with the same `meaning` are equal in every model. The converse holds only up to: the ring laws,
division by nonzero constants, `real` as an embedding, moving terms across a comparison, the symmetry of `==`,
`and` and `or`, De Morgan's laws (for the quantifiers too), and conditionals whose condition is constant.
All of that applies at any depth, under binders too. Meanings are valid within one process and are never stored.
"""

from flint import fmpq

from certify.kernel import limits
from certify.kernel import symbols as s
from certify.kernel.errors import LimitError
from certify.kernel.terms import Lam, Num, Term, app, bound, number, shift
from certify.kernel.types import INT, PROP, REAL
from certify.kernel.work import spend

Monomial = tuple[int, ...]  # sorted atoms, with repeats; () is the constant monomial
Polynomial = dict[Monomial, fmpq]  # no coefficient is zero; shared, so never changed in place

ZERO, ONE = fmpq(0), fmpq(1)
TRUTH = 1  # the meaning of `true`; the meaning of `not p` is minus that of `p`

_numbering: dict[object, int] = {"true": TRUTH}
_meanings: dict[Term, int] = {}
_polynomials: dict[Term, Polynomial] = {}
atoms: dict[int, Term] = {}  # some term, of type int or real, for each atom
conjuncts: dict[int, tuple[int, int]] = {}  # the two halves of each meaning that is a conjunction


def _number_of(key: object) -> int:
    return _numbering.setdefault(key, len(_numbering) + 1)


def add(p: Polynomial, q: Polynomial, factor: fmpq = ONE) -> Polynomial:
    """`p + factor*q`."""
    total, bits = p.copy(), 0
    for monomial, coefficient in q.items():
        value = coefficient if factor is ONE else factor * coefficient
        if monomial in total:
            value += total.pop(monomial)
        if value:
            total[monomial] = value
            bits += value.height_bits()
    spend(len(p) + 2 * len(q) + bits // 32)
    if bits > limits.BITS and max(map(fmpq.height_bits, total.values())) > limits.BITS:
        raise LimitError("polynomial", "a sum has too many digits")
    return total


def _extent(p: Polynomial) -> tuple[int, int]:
    """The degree, and the bits of the longest coefficient."""
    degree = bits = 0
    for monomial, value in p.items():
        if len(monomial) > degree:
            degree = len(monomial)
        if (height := value.height_bits()) > bits:
            bits = height
    return degree, bits


def multiply(p: Polynomial, q: Polynomial) -> Polynomial:
    if not p or not q:
        return {}
    first, second = _extent(p), _extent(q)
    pairs, degree, bits = len(p) * len(q), first[0] + second[0], first[1] + second[1]
    spend(len(p) + len(q))
    if pairs * (1 + bits // 4096) > limits.PRODUCTS or degree > limits.DEGREE or bits > limits.BITS:
        raise LimitError("polynomial", "a product has too many terms, too high a degree or too many digits")
    spend(pairs * (3 + degree // 8 + bits // 64))
    total: Polynomial = {}
    for m, a in p.items():
        for n, b in q.items():
            monomial = tuple(sorted(m + n)) if m and n else m or n
            total[monomial] = total[monomial] + a * b if monomial in total else a * b
    return total if all(total.values()) else {monomial: value for monomial, value in total.items() if value}


def _power(p: Polynomial, exponent: int) -> Polynomial:
    if exponent <= 1:
        return p if exponent else {(): ONE}
    half = _power(p, exponent // 2)
    return multiply(multiply(half, half), p) if exponent % 2 else multiply(half, half)


def constant(p: Polynomial) -> fmpq | None:
    """The value of `p`, if it has no atoms."""
    return p.get(()) if len(p) == 1 else None if p else ZERO


def polynomial(term: Term) -> Polynomial:
    """A term of type int or real as a polynomial. What is too large to expand stays an atom."""
    found = _polynomials.get(term)
    if found is None:
        try:
            found = _expand(term)
        except LimitError:
            found = None
        found = _polynomials[term] = _atom(term) if found is None else found
    return found


def _atom(term: Term) -> Polynomial:
    atom = _structure(term)
    atoms.setdefault(atom, term)
    return {(atom,): ONE}


def _expand(term: Term) -> Polynomial | None:
    symbol, args = term.symbol, term.args
    if isinstance(term, Num):
        return {(): term.value} if term.value else {}
    if symbol in (s.ADD, s.SUB, s.MUL, s.NEG, s.POW) and args[0].type is not term.type:
        return None  # the symbol at a function type, applied further
    if symbol is s.ADD or symbol is s.SUB:
        return add(polynomial(args[0]), polynomial(args[1]), ONE if symbol is s.ADD else -ONE)
    if symbol is s.MUL:
        return multiply(polynomial(args[0]), polynomial(args[1]))
    if symbol is s.NEG:
        return add({}, polynomial(args[0]), -ONE)
    if symbol is s.TO_REAL:
        return polynomial(args[0])
    if symbol is s.DIV:  # x/y is x*(1/y), and 1/y is an atom unless y is a nonzero constant
        divisor = constant(polynomial(args[1]))
        return multiply(polynomial(args[0]), {(): 1 / divisor} if divisor else _atom(s.DIV(number(1), args[1])))
    if symbol is s.POW:
        base, exponent = polynomial(args[0]), constant(polynomial(args[1]))
        if exponent is None or exponent.height_bits() > limits.BITS.bit_length():
            return None
        if exponent >= 0:
            return _power(base, int(exponent.p))
        value = constant(base)
        return _power({(): 1 / value}, -int(exponent.p)) if value and term.type is REAL else None
    if symbol is s.IF and len(args) == 3 and abs(condition := meaning(args[0])) == TRUTH:
        return polynomial(args[1] if condition == TRUTH else args[2])
    return None


def is_numeric(term: Term) -> bool:
    return term.type is REAL or term.type is INT


def meaning(term: Term) -> int:
    found = _meanings.get(term)
    if found is None:
        if term.type is PROP:
            found = _proposition(term)
        elif is_numeric(term):
            found = _number_of((term.type, _key(polynomial(term))))
        elif term.type.name == "fun":
            found = _number_of((term.type, meaning(_body(term))))
        else:
            found = _structure(term)
        _meanings[term] = found
    return found


def _key(p: Polynomial) -> object:
    entries, bits = [], 0
    for monomial, value in p.items():
        bits += value.height_bits()
        entries.append((monomial, "1" if value == ONE else str(value)))  # FLINT's hash and its `str` are slow
    spend(4 * len(p) + bits // 32)
    return frozenset(entries)


def _body(function: Term) -> Term:
    return function.body if isinstance(function, Lam) else app(shift(function, 1), bound(0, function.type.args[0]))


def _structure(term: Term) -> int:
    return _number_of((term.head, *map(meaning, term.args)))


def _both(p: int, q: int) -> int:
    if p == -q or -TRUTH in (p, q):
        return -TRUTH
    if p in (q, TRUTH) or q == TRUTH:
        return q if p == TRUTH else p
    halves = (p, q) if p < q else (q, p)
    both = _number_of(halves)
    conjuncts[both] = halves
    return both


def _proposition(term: Term) -> int:
    symbol, args = term.symbol, term.args
    if term is s.TRUE or term is s.FALSE:
        return TRUTH if term is s.TRUE else -TRUTH
    if symbol is s.NOT:
        return -meaning(args[0])
    if symbol is s.AND:
        return _both(meaning(args[0]), meaning(args[1]))
    if symbol is s.OR:
        return -_both(-meaning(args[0]), -meaning(args[1]))
    if symbol is s.IMPLIES:
        return -_both(meaning(args[0]), -meaning(args[1]))
    if symbol is s.FORALL or symbol is s.EXISTS:
        sign = 1 if symbol is s.FORALL else -1
        body = sign * meaning(_body(args[0]))
        return sign * (body if abs(body) == TRUTH else _number_of((s.FORALL, args[0].type, body)))
    if symbol is s.EQ:
        return _equation(*args)
    if symbol in (s.LE, s.LT, s.GE, s.GT) and is_numeric(args[0]):
        low, high = args if symbol in (s.LE, s.GT) else args[::-1]  # a > b is `not a <= b`
        gap = add(polynomial(high), polynomial(low), -ONE)
        value = constant(gap)
        holds = _number_of((s.LE, _key(gap))) if value is None else TRUTH if value >= 0 else -TRUTH
        return holds if symbol in (s.LE, s.GE) else -holds
    return _structure(term)


def _equation(left: Term, right: Term) -> int:
    if is_numeric(left):
        gap = add(polynomial(left), polynomial(right), -ONE)
        if constant(gap) is not None:
            return -TRUTH if gap else TRUTH
        return _number_of((s.EQ, _key(gap if gap[min(gap)] > 0 else add({}, gap, -ONE))))
    p, q = meaning(left), meaning(right)
    if left.type is PROP:
        return _both(-_both(p, -q), -_both(q, -p))
    return TRUTH if p == q else _number_of((s.EQ, min(p, q), max(p, q)))
