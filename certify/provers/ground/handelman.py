"""Contradictions among products of the facts and the denied goal, by linear programming."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, islice

from certify.kernel.normal import ONE, Monomial
from certify.provers.ground.facts import Fact, Part, denied, proved_by
from certify.provers.ground.frame import Poly, sparse, sparse_fact, variables
from certify.provers.ground.products import Program, Row, multiple_of, refute_by_products
from certify.provers.ground.prover import Prover
from certify.provers.ground.system import System

_AIMED, _LONGEST_AIM = 150, 30
_EXACT, _MOST = 150, 8000  # rows that the exact simplex takes alone, and rows in all


def by_aimed_products(prover: Prover, p: Poly, strict: bool) -> Fact[Poly] | None:
    """Only the products that hold a monomial already at hand."""
    if len(p) > _LONGEST_AIM:
        return None
    system, denial = prover.system, denied(sparse(-p), strict)
    facts = [denial, *system.sparse_facts]
    parts = refute_by_products(facts, prover.frame.atoms, system.sign_of_variable, prover.search, _AIMED)
    return proved_by(p, parts, denial, prover.frame.write) if parts else None


def connected(system: System, p: Poly) -> tuple[list[Fact[Poly]], list[Fact[Poly]], list[int]]:
    """The inequalities, the equations and the variables that are linked to those of `p`."""
    held, facts = set(variables(p)), [*system.facts, *system.equations]
    for _ in range(2):
        held.update(*[names for fact in facts if not held.isdisjoint(names := variables(fact.polynomial))])
    fixed = [[rule.variable] for rule in system.radicals if rule.value.is_constant()]  # their bounds are long numbers
    facts = [f for f in facts if f.relation != ">" or len(f.polynomial) == 1 or variables(f.polynomial) not in fixed]
    facts = [fact for fact in facts if held.issuperset(variables(fact.polynomial))]
    return [f for f in facts if f.relation != "=="], [f for f in facts if f.relation == "=="], sorted(held)


def products_up_to(
    facts: Sequence[Fact[Poly]], one: Poly, degree: int, most: int
) -> list[tuple[Poly, list[Fact[Poly]]]]:
    """The products of facts of at most this degree, those of fewest factors first."""
    found: list[tuple[Poly, list[Fact[Poly]], int, int]] = [(one, [], 0, degree)]
    degrees = [max(1, int(fact.polynomial.total_degree())) for fact in facts]
    for product, factors, first, room in found:
        for index in range(first, len(facts)):
            if degrees[index] <= room and len(found) < most:
                found.append(
                    (product * facts[index].polynomial, [*factors, facts[index]], index, room - degrees[index])
                )
    return [(product, factors) for product, factors, _, _ in found]


def monomials_up_to(held: Sequence[int], degree: int) -> Iterator[Monomial]:
    return (monomial for size in range(degree + 1) for monomial in combinations_with_replacement(held, size))


def by_all_products(prover: Prover, p: Poly, strict: bool) -> Fact[Poly] | None:
    """Handelman's form, at the lowest three degrees."""
    if p.is_constant():
        return None
    facts, equations, held = connected(prover.system, p)
    denial, frame = denied(-p, strict), prover.frame
    lowest = max(int(fact.polynomial.total_degree()) for fact in (denial, *facts))
    for degree in range(max(lowest, 1), lowest + 3):
        products = products_up_to([denial, *facts], frame.one, degree, _MOST)[1:]
        prover.search.spend(sum(len(product) for product, _ in products) // 10)
        rows = [
            Row(sparse(product), ">" if all(f.strict for f in factors) else ">=", Part(ONE, factors))
            for product, factors in products
        ]
        for equation in map(sparse_fact, equations):
            room = degree - max(map(len, equation.polynomial))
            rows += [multiple_of(equation, monomial) for monomial in islice(monomials_up_to(held, room), _MOST // 4)]
        chosen = rows if len(rows) <= _EXACT else _support(rows, prover)
        if parts := Program(frame.atoms, prover.search).refute(chosen):
            return proved_by(p, parts, denial, frame.write)
        if len(products) >= _MOST - 1:
            break
    return None


def _support(rows: Sequence[Row], prover: Prover) -> list[Row]:
    """The rows of a contradiction that HiGHS finds in floating point."""
    import highspy

    numbering: dict[Monomial, int] = {(): 1}  # constraint 0 asks for a total weight of 1 on what is positive
    starts, indices, values = [0], [], []
    for row in [Row({(): ONE}, ">", Part(ONE, [])), *rows]:
        largest = max(map(abs, row.polynomial.values()))
        indices += [numbering.setdefault(monomial, len(numbering) + 1) for monomial in row.polynomial]
        values += [float(coefficient / largest) for coefficient in row.polynomial.values()]
        if row.relation == ">":
            indices.append(0)
            values.append(1.0)
        starts.append(len(indices))
    prover.search.spend(20 + len(indices) * len(numbering) // 20_000)
    program, columns = highspy.HighsLp(), len(rows) + 1
    program.num_col_, program.num_row_ = columns, len(numbering) + 1
    program.col_cost_ = [0.0, *[0.0 if row.relation == "==" else 1.0 for row in rows]]
    program.col_lower_ = [0.0, *[-highspy.kHighsInf if row.relation == "==" else 0.0 for row in rows]]
    program.col_upper_ = [highspy.kHighsInf] * columns
    program.row_lower_ = program.row_upper_ = [1.0] + [0.0] * len(numbering)
    program.a_matrix_.start_, program.a_matrix_.index_, program.a_matrix_.value_ = starts, indices, values
    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    for option, setting in (("output_flag", False), ("threads", 1), ("simplex_iteration_limit", 4000)):
        solver.setOptionValue(option, setting)
    solver.passModel(program)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return []
    return [row for row, weight in zip(rows, solver.getSolution().col_value[1:], strict=True) if abs(weight) > 1e-11]
