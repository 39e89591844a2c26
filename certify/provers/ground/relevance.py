"""Choosing the few facts that bear on a polynomial."""

from collections.abc import Mapping, Sequence
from functools import cache

from certify.kernel import symbols as s
from certify.kernel.normal import Polynomial, is_numeric
from certify.kernel.terms import Term
from certify.provers.atoms import Atoms, atoms_of
from certify.provers.ground.facts import Fact
from certify.provers.ground.signs import TRANSCENDENTAL

OPERATIONS = (s.DIV, s.SQRT, *TRANSCENDENTAL)
_SEEN_THROUGH = (*OPERATIONS, s.FLOOR, s.CEIL, s.ABS, s.MIN, s.MAX)


@cache
def inner_atoms(atom: Term) -> Mapping[int, Term]:
    """The atoms inside an inverse, a root or another known function, at any depth."""
    found: dict[int, Term] = {}
    for arg in atom.args if atom.symbol in _SEEN_THROUGH else ():
        for number, term in atoms_of(arg).items() if is_numeric(arg) else ():
            found |= inner_atoms(term)
            found[number] = term
    return found


def reach(p: Polynomial, atoms: Atoms) -> set[int]:
    found = {atom for monomial in p for atom in monomial}
    for atom in list(found):
        found.update(inner_atoms(atoms[atom]))
    return found


def binding(facts: Sequence[Fact[Polynomial]], atoms: Atoms, kept: set[int]) -> list[Fact[Polynomial]]:
    """The facts, less those that some atom outside `kept` can always satisfy by moving in one direction."""
    tied = set(kept)
    for atom, term in atoms.terms.items():
        if term.symbol in OPERATIONS:
            tied.add(atom)
            tied.update(inner_atoms(term))
    remaining = list(facts)
    for _ in range(4):
        rising, falling, equated = set[int](), set[int](), set[int]()
        fixed = set(tied)
        for fact in remaining:
            for monomial, coefficient in fact.polynomial.items():
                if len(monomial) != 1:
                    fixed.update(monomial)
                elif fact.relation != "==":
                    (rising if coefficient > 0 else falling).add(monomial[0])
                else:
                    (fixed if monomial[0] in equated else equated).add(monomial[0])
        fixed |= (rising & falling) | (equated & (rising | falling))
        shorter = [fact for fact in remaining if all(len(m) != 1 or m[0] in fixed for m in fact.polynomial)]
        if len(shorter) == len(remaining):
            break
        remaining = shorter
    return remaining


def nearby(start: set[int], facts: Sequence[Fact[Polynomial]], atoms: Atoms, room: int) -> list[Fact[Polynomial]]:
    """The facts about the atoms in `start`, then the closest others, as long as they bring at most `room` more."""
    reached = set(start)
    waiting = [(fact, reach(fact.polynomial, atoms)) for fact in binding(facts, atoms, start)]
    chosen: list[Fact[Polynomial]] = []
    while True:
        chosen += [fact for fact, held in waiting if held <= reached]
        waiting = [(fact, held) for fact, held in waiting if not held <= reached]
        touching = [
            (len(held - reached) / (len(held & reached) + len(held & start) + (fact.relation == "==")), -index, held)
            for index, (fact, held) in enumerate(waiting)
            if not held.isdisjoint(reached) and len(held - reached) <= room
        ]
        if not touching:
            return binding(chosen, atoms, start)
        new = min(touching, key=lambda entry: entry[:2])[2] - reached
        reached |= new
        room -= len(new)
