"""Small certificate files that ask for vast work. They are written as rows, so that making one costs nothing."""

import json
from functools import reduce

REAL, INT, PROP = 0, 1, 2
BOMBS = {}


class Rows:
    """The tables of a file with no source, whose statement is `true` unless `statement` is set."""

    def __init__(self):
        self.types, self.terms, self.steps = [["real"], ["int"], ["prop"]], [], []
        self._constants = {}
        self.statement = self.call("true", [PROP])

    def type(self, *row):
        self.types.append(list(row))
        return len(self.types) - 1

    def term(self, *row):
        self.terms.append(list(row))
        return len(self.terms) - 1

    def call(self, name, types, *args):
        if (name, *types) not in self._constants:
            type = reduce(lambda result, domain: self.type("fun", domain, result), reversed(types))
            self._constants[name, *types] = self.term("const", name, type)
        return self.term(self._constants[name, *types], *args) if args else self._constants[name, *types]

    def real(self, name, *args):
        return self.call(name, [REAL] * (len(args) + 1), *args)

    def number(self, value, type=REAL):
        return self.term("number", str(value), type)

    def variables(self, count, prefix="x"):
        return [self.term("var", f"{prefix}{i}", REAL) for i in range(count)]

    def power(self, base, exponent):
        return self.call("pow", [REAL, INT, REAL], base, self.number(exponent, INT))

    def tree(self, name, terms):
        half = len(terms) // 2
        return self.real(name, self.tree(name, terms[:half]), self.tree(name, terms[half:])) if half else terms[0]

    def negative(self, term):
        return self.call("lt", [REAL, REAL, PROP], term, self.number(0))

    def expand(self, term):
        self.steps.append(["propagate", self.negative(term), []])

    def enclose(self, term, precision=64):
        self.steps.append(["enclose", self.negative(term), [], [], precision, []])

    def file(self):
        tables = {"types": self.types, "terms": self.terms, "steps": self.steps}
        entry = {"kind": "theorem", "statement": "true", "parts": [self.statement], **tables}
        return json.dumps({"format": "certify-claim", "version": 1, "theorem": entry}, separators=(",", ":"))


def bomb(fill):
    def text():
        rows = Rows()
        fill(rows)
        return rows.file()

    BOMBS[fill.__name__] = text
    return fill


def repeat(step, start, times):
    return reduce(lambda value, _: step(value), range(times), start)


@bomb
def power_of_a_number(r):
    r.expand(r.power(r.number(2), 10**12))


@bomb
def tower_of_powers(r):
    r.expand(repeat(lambda term: r.power(term, 100_000), r.number(3), 50))


@bomb
def power_of_a_sum(r):
    r.expand(r.power(r.tree("add", r.variables(3)), 100_000))


@bomb
def repeated_squares(r):
    r.expand(repeat(lambda term: r.real("mul", term, term), r.tree("add", r.variables(6)), 900))


@bomb
def wide_products(r):
    wide = r.tree("add", r.variables(600))
    r.expand(r.tree("add", [r.real("mul", wide, r.real("add", wide, r.number(i))) for i in range(50)]))


@bomb
def growing_denominators(r):
    r.expand(r.tree("add", [r.power(r.number(f"1/{2**31 + 2 * i + 1}"), 3900) for i in range(200)]))


@bomb
def large_coefficients(r):
    terms = [r.real("mul", r.power(r.number(f"{i + 2}/1009"), 6000), x) for i, x in enumerate(r.variables(100))]
    r.expand(repeat(lambda term: r.real("mul", r.real("add", term, term), r.number("3/7")), r.tree("add", terms), 400))


@bomb
def large_weights(r):
    summands = [[f"1/{i + 1}{'7' * 30_000}1", [], []] for i in range(40)]
    r.steps.append(["combine", r.statement, [], summands])


@bomb
def long_numeral(r):
    r.number("9" * 1_000_000)


@bomb
def tower_of_exponentials(r):
    r.enclose(
        r.call("real", [INT, REAL], r.call("floor", [REAL, INT], repeat(lambda t: r.real("exp", t), r.number(9), 9)))
    )


@bomb
def floor_of_a_vast_number(r):
    vast = r.call("floor", [REAL, INT], r.real("exp", r.number(10**12)))
    r.enclose(r.call("pow", [REAL, INT, REAL], r.number(3), vast))


@bomb
def tower_of_enclosed_powers(r):
    r.enclose(repeat(lambda term: r.power(term, 2**63 - 1), r.real("pi"), 900), 1 << 14)


@bomb
def precise_functions(r):
    r.enclose(r.tree("add", [r.real("tanh", r.real("log", r.number(f"{i + 9}/7"))) for i in range(3000)]), 1 << 14)


@bomb
def precise_vast_exponentials(r):
    vast = r.power(r.number(3), 20_000)
    r.enclose(r.tree("add", [r.real("cosh", r.real("add", vast, r.number(i))) for i in range(1000)]), 1 << 14)


@bomb
def vast_precision(r):
    r.enclose(r.real("pi"), 10**12)


@bomb
def cuts_of_a_wide_box(r):
    cuts = [[1, str(-i)] for i in range(8000)]
    r.steps.append(["enclose", r.negative(r.number(1)), r.variables(8000), [], 64, cuts])


@bomb
def derivatives_in_many_variables(r):
    variables = r.variables(3000)
    r.steps.append(["enclose", r.negative(r.real("log", r.tree("mul", variables))), variables, [], 64, []])


@bomb
def deep_term(r):
    repeat(lambda term: r.real("neg", term), r.number(1), 20_000)


@bomb
def deep_type(r):
    repeat(lambda type: r.type("list", type), REAL, 20_000)


@bomb
def doubled_type(r):
    repeat(lambda type: r.type("pair", type, type), r.type("'a"), 100)


@bomb
def many_type_variables(r):
    types = [r.type(f"'a{i}") for i in range(2048)]
    while len(types) > 1:
        types = [r.type("pair", a, b) for a, b in zip(types[::2], types[1::2], strict=True)]
    for i in range(20_000):
        r.type("pair", types[0], r.type(f"'b{i}"))


@bomb
def constants_of_a_large_type(r):
    large = repeat(lambda type: r.type("pair", type, type), r.type("'a"), 10)
    r.steps.append(["propagate", r.statement, []])
    body = r.term("var", "x", large)
    r.steps.append(["rewrite", body, []])
    for i in range(10_000):
        r.steps.append(["specialize_types", 1, [[3, r.type(f"'b{i}")]]])


@bomb
def many_free_variables(r):
    total = r.tree("add", r.variables(4000))
    for variable in r.variables(10_000, "y"):
        r.real("add", total, variable)


@bomb
def many_hypotheses(r):
    r.steps += [["assume", r.negative(variable)] for variable in r.variables(10_000)]
    r.steps.append(["propagate", r.statement, list(range(10_000))])
    r.steps += [["propagate", r.statement, [10_000 + i, i]] for i in range(2)]
    r.steps += [["discharge", 10_000, [r.steps[i][1]]] for i in range(10_000)]


@bomb
def many_generalizations(r):
    r.steps += [["assume", r.negative(variable)] for variable in r.variables(3000)]
    r.steps.append(["propagate", r.statement, list(range(3000))])
    r.steps += [["generalize", 3000, r.variables(1, "y") * 900]] * 100


@bomb
def doubling_by_reduction(r):
    function = r.type("fun", REAL, REAL)
    f, x = r.term("bound", 1, function), r.term("bound", 0, REAL)
    body = r.real("add", r.term(f, r.real("exp", x)), r.term(f, r.real("log", x)))
    doubling = r.term("fun", "f", function, r.term("fun", "x", REAL, body))
    repeat(lambda term: r.term(doubling, term), r.call("sqrt", [REAL, REAL]), 60)


@bomb
def vast_statement(r):
    r.statement = r.negative(repeat(lambda term: r.real("add", term, term), r.number(1), 100))


@bomb
def largest_statement(r):
    r.statement = r.negative(repeat(lambda term: r.real("add", term, term), r.number(1), 16))


@bomb
def statement_of_long_numerals(r):
    r.statement = r.negative(repeat(lambda term: r.real("add", term, term), r.number("9" * 30_000), 15))


@bomb
def culprit_of_long_numerals(r):
    r.expand(repeat(lambda term: r.real("add", term, term), r.number("1/" + str(2**14_000)), 6))


@bomb
def many_steps(r):
    r.steps += [["assume", 0]] * 500_001
