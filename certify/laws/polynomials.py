"""Values that are polynomials in symbolic means."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx


def ring(symbols: int) -> fmpq_mpoly_ctx:
    """The polynomials in so many symbols. Their real names stay outside, since FLINT takes only ASCII."""
    return fmpq_mpoly_ctx.get(("x", symbols), "deglex")


class Polynomial:
    """A polynomial with rational coefficients in the named symbols."""

    def __init__(self, value: Any, symbols: Sequence[str]) -> None:
        self.symbols = tuple(symbols)
        self.value: fmpq_mpoly = ring(len(symbols)).constant(0) + value

    def __call__(self, **point: Any) -> Any:
        """The value, as a `Fraction`, at ints or `Fraction`s given by name."""
        from fractions import Fraction

        numbers = [Fraction(point[name]) for name in self.symbols]
        result = self.value(*(fmpq(x.numerator, x.denominator) for x in numbers))
        return Fraction(int(result.p), int(result.q))

    def __str__(self) -> str:
        text = ""
        for exponents, coefficient in self.value.terms():
            powers = [x if e == 1 else f"{x}^{e}" for x, e in zip(self.symbols, exponents, strict=True) if e]
            factors = powers if powers and abs(coefficient) == 1 else [str(abs(coefficient)), *powers]
            text += (" - " if coefficient < 0 else " + ") + "*".join(factors)
        return text[3:] if text.startswith(" + ") else "-" + text[3:] if text else "0"

    def __repr__(self) -> str:
        return f"Polynomial({self})"

    def to_json(self) -> dict[str, str]:
        """The object that `certify law --json` prints."""
        return {"polynomial": str(self)}

    def to_sympy(self) -> Any:
        """The SymPy expression."""
        import sympy

        terms = {tuple(map(int, e)): sympy.Rational(int(c.p), int(c.q)) for e, c in self.value.terms()}
        return sympy.Poly.from_dict(terms, *map(sympy.Symbol, self.symbols)).as_expr()

    def _sympy_(self) -> Any:
        return self.to_sympy()

    def _repr_latex_(self) -> str:
        return str(self.to_sympy()._repr_latex_())


class Piece(NamedTuple):
    """The regret where `best_arm` is best, which is where the first of each pair in `where` is at least the second."""

    best_arm: int
    where: tuple[tuple[Polynomial, Polynomial], ...]
    polynomial: Polynomial

    @property
    def condition(self) -> str:
        """`where`, as text."""
        return " and ".join(f"{larger} >= {smaller}" for larger, smaller in self.where) or "true"


class Piecewise:
    """The regret on each ordering of the means. Orderings with the same best arm share a polynomial."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = tuple(pieces)

    def __call__(self, **point: Any) -> Any:
        """The value, as a `Fraction`, at ints or `Fraction`s given by name."""
        return next(p.polynomial(**point) for p in self.pieces if all(a(**point) >= b(**point) for a, b in p.where))

    def __str__(self) -> str:
        return "\n".join(f"where {piece.condition}: {piece.polynomial}" for piece in self.pieces)

    def __repr__(self) -> str:
        return f"Piecewise({self})"

    def to_json(self) -> dict[str, Any]:
        """The object that `certify law --json` prints."""
        return {
            "pieces": [{"best_arm": p.best_arm, "where": p.condition, **p.polynomial.to_json()} for p in self.pieces]
        }

    def to_sympy(self) -> Any:
        """The SymPy `Piecewise`."""
        import sympy

        return sympy.Piecewise(
            *(
                (p.polynomial.to_sympy(), sympy.And(*(a.to_sympy() >= b.to_sympy() for a, b in p.where)))
                for p in self.pieces
            )
        )

    def _sympy_(self) -> Any:
        return self.to_sympy()

    def _repr_latex_(self) -> str:
        return str(self.to_sympy()._repr_latex_())
