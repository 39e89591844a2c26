"""From a point found numerically to one that a reader can check: few digits, or a closed form."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from flint import arb, fmpq, fmpz

from certify.kernel import symbols as s
from certify.kernel.terms import Num, Term, number
from certify.provers.claims.evaluation import Number, precision, rational, scalar_subterms, sign
from certify.provers.claims.sampling import PLAIN, TEN
from certify.provers.claims.terrain import HALF, Choice, Point, Terrain, tidy
from certify.provers.expressions import replace
from certify.provers.rationals import convergents


def _complexity(choice: Choice) -> tuple[float, fmpz]:
    """About the number of characters needed, when a run of zeros is written as a power of ten."""
    if isinstance(choice, Term):
        return 1000, fmpz(0)
    length = 0.0
    for part in (str(abs(choice.p)), str(choice.q)):
        digits = len(part.rstrip("0"))
        length += digits + min((len(part) - digits) / 2, 2)
    return length if choice else 0, 2 * (abs(choice.p) + choice.q) + (choice < 0)


def length(point: Point) -> float:
    """About the number of characters needed for all the values."""
    return sum(_complexity(term.value)[0] if isinstance(term, Num) else 2 + term.depth for term in point.values())


def _rounded(x: fmpq, digits: int, integer: bool) -> fmpq:
    """`x` to about that many significant digits."""
    unit = TEN ** ((x.p.bit_length() - x.q.bit_length()) * 30103 // 100000 + 1 - digits)
    unit = max(unit, fmpq(1)) if integer else unit
    return (x / unit + HALF).floor() * unit


def _precisions(limit: int) -> Iterator[int]:
    digits = 0
    while digits <= limit:
        yield digits
        digits += 1 + digits // 20


def _neighbours(x: fmpq, integer: bool) -> list[fmpq]:
    found = [*PLAIN, *map(fmpq, range(6, 10)), *islice(convergents(x), 12)]
    found += [_rounded(x, digits, integer) for digits in _precisions(min(x.height_bits() // 3, 80))]
    digits = (x.p.bit_length() - x.q.bit_length()) * 3 // 10
    for power in _precisions(min(abs(digits) + 1, 400)):
        found += [lead * TEN ** (power if digits > 0 else -power) * (1 if x > 0 else -1) for lead in (1, 2, 5)]
    for anchor in [fmpq(0), *islice(convergents(x), 4)]:
        if x != anchor:
            unit = abs(_rounded(x - anchor, 0, False)) or abs(_rounded(x - anchor, 1, False))
            unit = TEN ** (len(str(unit.p)) - len(str(unit.q))) * (1 if x > anchor else -1)
            found += [anchor + unit * TEN**shift for shift in (-30, -9, -3, -1, 0, 1, 3, 9)]
            found += [anchor + _rounded(x - anchor, digits, False) for digits in (1, 2, 3)]
    return [value for value in found if value.q == 1 or not integer]


def _milder(x: fmpq, share: float, integer: bool) -> fmpq:
    """`x` with only that share of the digits by which it is large, or close to a plain value."""
    anchor = fmpq(0) if abs(x) > 100 else min(PLAIN, key=lambda plain: abs(x - plain))
    offset = x - anchor
    digits = (offset.p.bit_length() - offset.q.bit_length()) * 0.30103
    milder = anchor + _rounded(offset / TEN ** round(digits * (1 - share)), 3, integer)
    return milder if abs(digits) > 3 else x


def simplify(terrain: Terrain, choices: Sequence[Choice], accepts: Callable[[list[Choice]], bool]) -> list[Choice]:
    """A point that is accepted, as `choices` is, with values as simple as can be found nearby."""
    best = list(choices)
    for i, choice in enumerate(best):
        with precision(terrain.bits(best)):
            values = terrain.values(best)
            short = values and isinstance(choice, Term) and _shortened(terrain, choice, values[:i], values[i])
        if isinstance(short, Choice) and accepts(trial := [*best[:i], short, *best[i + 1 :]]):
            best = trial
    for share in (0.02, 0.05, 0.1, 0.2, 0.4, 0.7):
        milder = [
            _milder(choice, share, axis.integer) if isinstance(choice, fmpq) else choice
            for axis, choice in zip(terrain.axes, best, strict=True)
        ]
        if milder != best and accepts(milder):
            best = milder
            break
    longest = max([0, *[choice.height_bits() for choice in best if isinstance(choice, fmpq)]])
    for digits in _precisions(longest // 3):
        rounded = [
            _rounded(choice, digits, axis.integer) if isinstance(choice, fmpq) else choice
            for axis, choice in zip(terrain.axes, best, strict=True)
        ]
        rounded = [min(pair, key=_complexity) for pair in zip(rounded, best, strict=True)]
        if accepts(rounded):
            best = rounded
            break
    for _ in range(4):
        before = list(best)
        for i, axis in enumerate(terrain.axes):
            with precision(terrain.bits(best)):
                values = terrain.values(best)
            value = None if axis.solved or values is None else rational(values[i])
            bar = _complexity(best[i])
            options = {str(x): x for x in (_neighbours(value, axis.integer) if value is not None else PLAIN[:4])}
            for option in sorted(options.values(), key=_complexity):
                if axis.solved or not _complexity(option) < bar:
                    break
                if accepts(trial := [*best[:i], option, *best[i + 1 :]]):
                    best = trial
                    break
        if all(a is b for a, b in zip(before, best, strict=True)):
            break
    return best


def _shortened(terrain: Terrain, term: Term, earlier: list[Number], value: Number) -> Choice | None:
    """A plainer form of an irrational choice: a recognised one, or the term without its roots of zero."""
    if isinstance(value, fmpq):
        return None
    roots = [part for part in scalar_subterms(term) if part.symbol is s.SQRT]
    zeros: dict[Term, Term] = {root: number(0) for root in roots if sign(terrain.value(root.args[0], earlier)) == 0}
    known = recognise(value)
    return (
        known if isinstance(known, Term) or (zeros and known is not None) else replace(term, zeros) if zeros else None
    )


def _small_fraction(x: Number) -> fmpq | None:
    exact = rational(x)
    for fraction in islice(convergents(exact), 12) if exact is not None else ():
        if fraction.height_bits() < 14 and abs(arb(x - fraction)) < arb("1e-14"):
            return fraction
    return None


def recognise(x: Number) -> Choice | None:
    """A short closed form that agrees with `x` to many digits."""
    if (fraction := _small_fraction(x)) is not None:
        return fraction
    size = abs(arb(x))
    forms: list[tuple[arb, Callable[[Term], Term]]] = [
        (size * size, s.SQRT),
        (size.exp(), s.LOG),
        (size.log(), s.EXP),
        (size / arb.pi(), lambda factor: tidy(s.MUL(factor, s.PI()))),
    ]
    for image, form in forms:
        if fraction := _small_fraction(image):
            return form(number(fraction)) if x > 0 else s.NEG(form(number(fraction)))
    return None
