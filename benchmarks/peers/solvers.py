"""One claim in one peer, as a process: `python solvers.py PEER SECONDS < problem.json` prints the verdict.

`Claim.problem` makes the problem. The peers are spared the question whether its terms are defined.
"""

import json
import operator
import sys
from fractions import Fraction

SMT = {"add": "+", "sub": "-", "neg": "-", "mul": "*", "div": "/", "eq": "=", "le": "<=", "lt": "<", "ge": ">="}
SMT |= {"gt": ">", "and": "and", "or": "or", "not": "not", "implies": "=>", "if": "ite"}


class Script:
    """SMT-LIB text. Z3 has no exp, so there it is an unknown positive function, and a model then proves nothing."""

    def __init__(self, has_exp):
        self.has_exp, self.exact = has_exp, True
        self.lines = ["(set-logic ALL)"] + ([] if has_exp else ["(declare-fun exp (Real) Real)"])
        self.known = {}

    def such_that(self, condition):
        """A constant `@` that meets the condition."""
        if condition not in self.known:
            name = self.known[condition] = f"aux{len(self.known)}"
            self.lines += [f"(declare-const {name} Real)", f"(assert {condition.replace('@', name)})"]
        return self.known[condition]

    def exp(self, x):
        if self.has_exp:
            return f"(exp {x})"
        self.exact = False
        return self.such_that(f"(and (= @ (exp {x})) (> @ 0.0))")

    def log(self, x):
        self.exact &= self.has_exp
        return self.such_that(f"(= (exp @) {x})")

    def power(self, x, exponent):
        value = constant(exponent)
        if value is None or abs(value.numerator) > 64 or value.denominator > 64:
            return self.exp(f"(* {self.term(exponent)} {self.log(x)})")
        if value.denominator > 1:
            x = self.such_that(f"(and (>= @ 0.0) (= (*{' @' * value.denominator}) {x}))")
        product = f"(* 1.0 1.0{f' {x}' * abs(value.numerator)})"
        return product if value >= 0 else f"(/ 1.0 {product})"

    def term(self, tree):
        name, *args = tree
        if name == "number":
            value = Fraction(args[0])
            text = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
            return text if value >= 0 else f"(- {text})"
        if name == "variable":
            return f"(to_real |v {args[0]}|)" if args[1] else f"|v {args[0]}|"
        if name == "pi":
            self.exact &= self.has_exp
            return "real.pi" if self.has_exp else self.such_that("(< 3.14159265 @ 3.14159266)")
        x, *others = map(self.term, args)
        if name in SMT:
            return f"({SMT[name]} {' '.join([x, *others])})"
        if name in ("pow", "rpow") and constant(args[1]) is None and (constant(args[0]) or 0) < 0:
            self.exact = False  # SMT-LIB has no such power, and the base has no logarithm
            return self.such_that(f"(or true (= @ {x} {others[0]}))")
        if name in ("pow", "rpow", "sqrt"):
            return self.power(x, ["number", "1/2"] if name == "sqrt" else args[1])
        if name in ("abs", "min", "max"):
            y = others[0] if others else f"(- {x})"
            return f"(ite ({'<=' if name == 'min' else '>='} {x} {y}) {x} {y})"
        if name in ("cosh", "sinh", "tanh"):
            cosh, sinh = (f"(/ ({sign} {self.exp(x)} {self.exp(f'(- {x})')}) 2.0)" for sign in "+-")
            return {"cosh": cosh, "sinh": sinh, "tanh": f"(/ {sinh} {cosh})"}[name]
        if name in ("exp", "log"):
            return getattr(self, name)(x)
        return {"real": x, "floor": f"(to_real (to_int {x}))", "ceil": f"(- (to_real (to_int (- {x}))))"}[name]

    def text(self, problem):
        for name, integer in problem["variables"].items():
            self.lines.append(f"(declare-const |v {name}| {'Int' if integer else 'Real'})")
        facts = [f"(assert {self.term(tree)})" for tree in [*problem["assume"], ["not", problem["claim"]]]]
        return "\n".join(self.lines + facts)

    def verdict(self, answer):
        return "proved" if answer == "unsat" else "refuted" if answer == "sat" and self.exact else "unknown"


def constant(tree):
    name, *args = tree
    if name == "number":
        return Fraction(args[0])
    values = [constant(arg) for arg in args] if name in ("neg", "div") else [None]
    return None if None in values else -values[0] if name == "neg" else values[0] / values[1]


def ask_z3(problem, seconds):
    import z3

    script, solver = Script(has_exp=False), z3.Solver()
    solver.set(timeout=int(1000 * seconds))
    text = script.text(problem)
    solver.from_string(text.replace("(declare-fun exp (Real) Real)", "") if script.exact else text)
    return script.verdict(str(solver.check()))


def ask_cvc5(problem, seconds):
    import cvc5

    script, solver = Script(has_exp=True), cvc5.Solver(cvc5.TermManager())
    solver.setOption("tlimit-per", str(int(1000 * seconds)))
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script.text(problem), "claim")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    return script.verdict(str(solver.checkSat()))


def ask_sympy(problem, _):
    import sympy

    names = {"ceil": "ceiling", "pow": "Pow", "rpow": "Pow", "real": "Id"}
    names |= {name: name.title() for name in ("abs", "min", "max", "add", "mul", "eq", "le", "lt", "ge", "gt")}
    names |= {name: name.title() for name in ("and", "or", "not", "implies")}
    operators = {"sub": operator.sub, "div": operator.truediv, "neg": operator.neg, "pi": lambda: sympy.pi}

    def build(tree):
        name, *args = tree
        if name == "number":
            return sympy.Rational(args[0])
        if name == "variable":
            return sympy.Symbol(args[0], real=True, **({"integer": True} if args[1] else {}))
        return (operators.get(name) or getattr(sympy, names.get(name, name)))(*map(build, args))

    given, claim = sympy.And(*map(build, problem["assume"])), build(problem["claim"])
    signs = {}
    for symbol in claim.free_symbols:
        own = [fact for fact in sympy.And.make_args(given) if fact.free_symbols == {symbol}]
        for quality, outside in (("nonnegative", symbol < 0), ("positive", symbol <= 0)):
            if own and sympy.And(*own, outside).as_set().is_empty:
                signs[symbol] = sympy.Symbol(symbol.name, **{quality: True})
    simple = sympy.simplify(claim.subs(signs))
    if simple in (sympy.true, sympy.false):
        return "proved" if simple else "refuted"
    if len(problem["variables"]) != 1:
        return "unknown"
    failures = sympy.And(given, sympy.Not(claim)).as_set()
    if any(problem["variables"].values()):
        failures &= sympy.Integers
    return {True: "proved", False: "refuted", None: "unknown"}[failures.is_empty]


if __name__ == "__main__":
    peers = {"z3": ask_z3, "cvc5": ask_cvc5, "sympy": ask_sympy}
    print(peers[sys.argv[1]](json.load(sys.stdin), float(sys.argv[2])))
