"""Small changes to the entries of certificates: numbers, symbols, premises, indices, witnesses and definitions."""

from collections import defaultdict

import msgspec

from certify.kernel.definitions import define, define_recursive
from certify.kernel.theorem import RULES
from certify.library import entries, format
from certify.library.entries import Names

JUNK = [-1, 0, 1, 10**18, -(10**30), True, None, 0.5, "", "1", "1/0", "cite", "\x1b", [], [[]], [0, 0], {}]
FAMILIES = ["le lt ge gt eq", "add sub mul div min max rpow", "and or implies", "forall exists", "true false"]
FAMILIES += ["neg abs sqrt exp log cosh sinh tanh", "floor ceil", "fst snd", ":sum :prod :maximum :minimum"]
SIBLINGS = {name: family.split() for family in FAMILIES for name in family.split()}


class Original:
    """An entry, and changes to a copy of it that mostly leave it well typed."""

    def __init__(self, library, item):
        self.item, self.names = item, Names(item.module, item.block.line)
        self.entry = library.entry(item)
        self.data = msgspec.json.encode(self.entry)
        self.terms = entries.read_tables(self.entry, self.names)[0].terms
        self.of_type = defaultdict(list)
        for index, term in enumerate(self.terms):
            self.of_type[term.type].append(index)
        self.definitions = list(self.names.mentioned(self.entry))

    def like(self, rng, index, before=None):
        """Another term of the same type."""
        others = self.of_type[self.terms[index].type]
        return rng.choice([other for other in others if before is None or other < before] or [index])

    def change_term(self, rng, entry, within):
        at = rng.randrange(within)
        row = entry.terms[at]
        if row[0] == "number":
            row[1] = self.rational(rng, row[1])
        elif row[0] == "const":
            row[1] = rng.choice(SIBLINGS.get(row[1], [row[1], "true"]))
        elif row[0] == "var":
            row[1] = rng.choice([other[1] for other in entry.terms if other[0] == "var"])
        elif row[0] == "bound":
            row[1] += rng.choice([-1, 1])
        elif row[0] != "fun" and rng.random() < 0.3:
            row[-2:] = row[:-3:-1]
        else:
            place = 3 if row[0] == "fun" else rng.randrange(len(row))
            row[place] = self.like(rng, row[place], at)

    def rational(self, rng, text):
        return rng.choice(
            ["0", "1", "2", "-1", "1/2", text.removeprefix("-") if "-" in text else f"-{text}", f"{text}1"]
        )

    def change_argument(self, rng, shape, value, step):
        if isinstance(shape, tuple):
            at = rng.randrange(len(shape))
            value[at] = self.change_argument(rng, shape[at], value[at], step)
        elif isinstance(shape, list) and value:
            at, how = rng.randrange(len(value)), rng.randrange(4)
            changed = [self.change_argument(rng, shape[0], value[at], step)] if how > 1 else [value[at]] * 2 * how
            value[at : at + 1] = changed
        elif shape in ("term", "variable"):
            return self.like(rng, value)
        elif shape == "rational":
            return self.rational(rng, value)
        elif isinstance(shape, str):
            return rng.randrange(step + 1) if shape == "step" else value + rng.choice([-1, 1])
        return value

    def mutant(self, rng, how, ids):
        entry = msgspec.json.decode(self.data, type=format.Entry)
        at = rng.randrange(len(entry.steps) or 1)
        if how in ("statement", "term"):
            self.change_term(rng, entry, max(entry.parts) + 1 if how == "statement" else len(entry.terms))
        elif how == "step" and entry.steps[at][0] == "cite":
            entry.steps[at][1] = rng.choice(ids)
        elif how == "step":
            rule, *arguments = entry.steps[at]
            entry.steps[at] = [rule, *self.change_argument(rng, RULES[rule][1], arguments, at)]
        elif how == "ending":
            entry.steps[at:] = rng.choice([[], [["assume", *entry.parts]], [["propagate", *entry.parts, [at - 1]]]])
        else:
            node = rng.choice([entry.types, entry.terms, entry.steps or entry.terms, entry.parts])
            while isinstance(inner := node[at := rng.randrange(len(node))], list) and inner and rng.random() < 0.8:
                node = inner
            node[at : at + 1] = rng.choice([[], [rng.choice(JUNK)], [rng.choice(JUNK)], [inner, inner]])
        return format.decode_entry(msgspec.json.encode(entry), "mutant", "the entry")


class Redefined:
    """The names of an entry, with a mutant in the place of one definition."""

    def __init__(self, names, definition, entry):
        parts = entries.read_tables(entry, definition.names)[1]
        name = definition.item.name
        self.names, self.old = names, definition.item.module.meaning(definition.item)
        self.new = define(name, *parts) if entry.position is None else define_recursive(name, entry.position, *parts)

    def symbol(self, stored):
        return self.new if (symbol := self.names.symbol(stored)) is self.old else symbol
