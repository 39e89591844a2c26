"""Solving `expression == 0` for one unknown in closed form. Roots are candidates: they may be spurious or undefined."""

from functools import cache, reduce

from flint import fmpq_poly

from certify.kernel import symbols as s
from certify.kernel.normal import is_numeric, meaning
from certify.kernel.terms import Num, Term, number
from certify.kernel.types import INT, REAL
from certify.provers.expressions import ONE_TERM, TWO_TERM, ZERO_TERM, replace, value_of

_DEGREE = 12
_DEPTH = 30  # of a term that is worth solving
Coefficients = list[Term]  # of a polynomial in the unknown, the constant first


def as_real(term: Term) -> Term:
    """A real term with the same value, with the cast pushed to the leaves."""
    if term.type is not INT:
        return term
    if isinstance(term, Num):
        return number(term.value)
    if term.symbol in (s.ADD, s.SUB, s.MUL, s.NEG, s.ABS, s.MIN, s.MAX):
        return term.symbol(*map(as_real, term.args))
    return s.POW(as_real(term.args[0]), term.args[1]) if term.symbol is s.POW else s.TO_REAL(term)


def _folded(term: Term) -> Term:
    value = value_of(term)
    return term if value is None else number(value)


def plus(a: Term, b: Term) -> Term:
    return b if a is ZERO_TERM else a if b is ZERO_TERM else _folded(s.ADD(a, b))


def negative(a: Term) -> Term:
    return a.args[0] if a.symbol is s.NEG else _folded(s.NEG(a))


def minus(a: Term, b: Term) -> Term:
    return negative(b) if a is ZERO_TERM else a if b is ZERO_TERM else _folded(s.SUB(a, b))


def times(a: Term, b: Term) -> Term:
    return ZERO_TERM if ZERO_TERM in (a, b) else b if a is ONE_TERM else a if b is ONE_TERM else _folded(s.MUL(a, b))


def over(a: Term, b: Term) -> Term:
    divisor = value_of(b)
    if divisor is not None and divisor < 0:
        return over(negative(a), number(-divisor))
    return a if b is ONE_TERM else _folded(s.DIV(a, b))


@cache
def occurs(unknown: Term, term: Term) -> bool:
    if unknown.symbol is s.TO_REAL:
        return occurs(unknown.args[0], term)
    return term is unknown or (unknown.free <= term.free and any(occurs(unknown, arg) for arg in term.args))


def _sum(p: Coefficients, q: Coefficients) -> Coefficients:
    return [plus(a, b) for a, b in zip(p, q, strict=False)] + p[len(q) :] + q[len(p) :]


def _product(p: Coefficients, q: Coefficients) -> Coefficients:
    return reduce(_sum, [[ZERO_TERM] * i + [times(a, b) for b in q] for i, a in enumerate(p)])


@cache
def as_fraction(term: Term, unknown: Term) -> tuple[Coefficients, Coefficients] | None:
    """A real term as a quotient of two polynomials of low degree in `unknown`, a real term too."""
    if term is unknown or not occurs(unknown, term):
        return [ZERO_TERM, ONE_TERM] if term is unknown else [term], [ONE_TERM]
    symbol = term.symbol
    if symbol not in (s.ADD, s.SUB, s.MUL, s.DIV, s.NEG, s.POW) or not (first := as_fraction(term.args[0], unknown)):
        return None
    p, q = first
    if symbol is s.NEG:
        return list(map(negative, p)), q
    if symbol is s.POW:
        exponent = value_of(term.args[1])
        if exponent is None or abs(exponent) * (max(len(p), len(q)) - 1) > _DEGREE:
            return None
        p, q = (reduce(_product, [part] * abs(int(exponent.p)), [ONE_TERM]) for part in (p, q))
        return (p, q) if exponent >= 0 else (q, p)
    if not (second := as_fraction(term.args[1], unknown)):
        return None
    r, t = second
    if symbol is s.MUL:
        p, q = _product(p, r), _product(q, t)
    elif symbol is s.DIV and len(r) == len(t) == 1:
        p = [a if a is ZERO_TERM else over(a, term.args[1]) for a in p]
    elif symbol is s.DIV:
        p, q = _product(p, t), _product(q, r)
    else:
        r = r if symbol is s.ADD else list(map(negative, r))
        p, q = (_sum(p, r), q) if q == t else (_sum(_product(p, t), _product(r, q)), _product(q, t))
    while len(p) > 1 and p[-1] is ZERO_TERM:
        p = p[:-1]
    return (p, q) if max(len(p), len(q)) <= _DEGREE + 1 else None


def linear(term: Term, unknown: Term) -> tuple[Term, Term] | None:
    """The slope and the root of a term that is linear in `unknown`."""
    found = as_fraction(term, unknown) if term.depth <= _DEPTH else None
    if found is None or found[1] != [ONE_TERM] or len(found[0]) != 2:
        return None
    offset, slope = found[0]
    return slope, over(negative(offset), slope)


@cache
def roots(term: Term, unknown: Term) -> list[Term]:
    """Terms without `unknown` at which the real `term` may vanish."""
    return list(dict.fromkeys(_solutions(term, ZERO_TERM, as_real(unknown))))[:6] if term.depth <= _DEPTH else []


def _solutions(term: Term, value: Term, unknown: Term) -> list[Term]:
    if term is unknown:
        return [value]
    if term.symbol is s.TO_REAL and term.args[0].symbol in (s.FLOOR, s.CEIL):
        term = term.args[0]
    holding = [arg for arg in term.args if occurs(unknown, arg)]
    if len(holding) == 1:
        inside = as_real(holding[0])
        inverses = _inverses(term, holding[0], value) if is_numeric(inside) and inside is not term else []
        return [root for inverse in inverses for root in _solutions(inside, inverse, unknown)]
    if len(holding) != 2:
        return []
    if term.symbol in (s.MIN, s.MAX) or (term.symbol is s.MUL and value is ZERO_TERM):
        return [root for arg in holding for root in _solutions(arg, value, unknown)]
    if term.symbol is s.DIV and value is ZERO_TERM:
        return _solutions(holding[0], ZERO_TERM, unknown)
    gap = minus(term, value)
    if found := as_fraction(gap, unknown):
        return _polynomial_roots(found[0])
    return _by_substitution(gap, unknown)


def _inverses(term: Term, inside: Term, value: Term) -> list[Term]:
    """What the argument `inside` may be, if `term` equals `value`."""
    symbol, first = term.symbol, term.args[0] is inside
    other = as_real(term.args[-1 if first else 0])
    if symbol in (s.POW, s.RPOW):
        return _radicals(value, other) if first else [over(s.LOG(value), s.LOG(other))]
    if symbol is s.ADD:
        return [minus(value, other)]
    if symbol is s.SUB:
        return [plus(value, other) if first else minus(other, value)]
    if symbol is s.MUL:
        return [over(value, other)]
    if symbol is s.DIV:
        return [times(value, other) if first else over(other, value)]
    if symbol is s.NEG:
        return [negative(value)]
    if symbol is s.ABS:
        return [value, negative(value)]
    if symbol is s.SQRT:
        return [_squared(value)]
    if symbol is s.EXP:
        return [value.args[0] if value.symbol is s.EXP else s.LOG(value)]
    if symbol is s.LOG:
        return [value.args[0] if value.symbol is s.LOG else s.EXP(value)]
    if symbol is s.SINH:
        return [s.LOG(plus(value, s.SQRT(plus(_squared(value), ONE_TERM))))]
    if symbol is s.COSH:
        root = s.LOG(plus(value, s.SQRT(minus(_squared(value), ONE_TERM))))
        return [root, negative(root)]
    if symbol is s.TANH:
        return [over(s.LOG(over(plus(ONE_TERM, value), minus(ONE_TERM, value))), TWO_TERM)]
    return [value] if symbol in (s.TO_REAL, s.FLOOR, s.CEIL, s.MIN, s.MAX) else []


def _squared(term: Term) -> Term:
    return _folded(s.POW(term, number(2, INT)))


def _radicals(value: Term, exponent: Term) -> list[Term]:
    degree = value_of(exponent)
    if value is ZERO_TERM:
        return [ZERO_TERM]
    root = s.SQRT(value) if degree == 2 else s.RPOW(value, over(ONE_TERM, exponent))
    if degree is None or degree.q != 1:
        return [root]
    return [root, negative(root if degree.p % 2 == 0 else s.RPOW(negative(value), over(ONE_TERM, exponent)))]


def _polynomial_roots(p: Coefficients) -> list[Term]:
    if len(p) < 2:
        return []
    if p[0] is ZERO_TERM:
        return [ZERO_TERM, *_polynomial_roots(p[1:])]
    values = [value for value in map(value_of, p) if value is not None]
    if len(values) < len(p):
        return _formula(p)
    factors = sorted((factor for factor, _ in fmpq_poly(values).factor()[1]), key=fmpq_poly.degree)
    return [root for factor in factors for root in _formula([number(value) for value in factor.coeffs()])]


def _formula(p: Coefficients) -> list[Term]:
    if len(p) == 2:
        return [over(negative(p[0]), p[1])]
    for step in range(len(p) - 1, 1, -1):  # a polynomial in a power of the unknown
        if all(a is ZERO_TERM for i, a in enumerate(p) if i % step):
            return [root for power in _formula(p[::step]) for root in _radicals(power, number(step))]
    if len(p) == 3:
        c, b, a = p
        root = s.SQRT(minus(_squared(b), times(number(4), times(a, c))))
        return [over(part, times(TWO_TERM, a)) for part in (minus(root, b), minus(negative(b), root))]
    if len(p) == 4:  # Cardano, where one root is real
        d, c, b = (over(a, times(number(3), p[3])) for a in p[:3])
        third = minus(c, _squared(b))
        half = minus(over(times(number(3), minus(times(b, c), d)), TWO_TERM), times(b, _squared(b)))
        cube = plus(half, s.SQRT(plus(_squared(half), times(third, _squared(third)))))
        return [minus(minus(root, over(third, root)), b) for root in _radicals(cube, number(3))]
    return []


def _by_substitution(gap: Term, unknown: Term) -> list[Term]:
    """Solve for a function of the unknown, through which alone the unknown occurs."""
    kernels = _kernels(gap, unknown)
    for kernel in kernels:
        values = {other: kernel for other in kernels if meaning(other) == meaning(kernel)}
        if kernel.symbol is s.SQRT and (inner := linear(kernel.args[0], unknown)):
            values[unknown] = plus(inner[1], over(_squared(kernel), inner[0]))
        if kernel.symbol is s.EXP:
            for other in kernels:
                for power in (-2, -1, 2, 3):
                    if meaning(other) == meaning(s.EXP(times(number(power), kernel.args[0]))):
                        values[other] = s.POW(kernel, number(power, INT))
        found = as_fraction(replace(gap, values), kernel)
        if found and not any(occurs(unknown, a) for a in found[0]):
            return [root for value in _polynomial_roots(found[0]) for root in _solutions(kernel, value, unknown)]
    if gap.symbol is s.SUB and gap.args[0].symbol is gap.args[1].symbol in (s.EXP, s.LOG, s.SQRT, s.SINH, s.TANH):
        return _solutions(minus(*(side.args[0] for side in gap.args)), ZERO_TERM, unknown)
    return []


def _kernels(term: Term, unknown: Term) -> list[Term]:
    """The outermost subterms that hold the unknown and are not rational in their arguments."""
    if term is unknown or not occurs(unknown, term):
        return []
    if term.symbol in (s.ADD, s.SUB, s.MUL, s.DIV, s.NEG) or (term.symbol is s.POW and not term.args[1].free):
        return list(dict.fromkeys(kernel for arg in term.args for kernel in _kernels(arg, unknown)))
    return [term] if term.type is REAL and sum(occurs(unknown, arg) for arg in term.args) == 1 else []
