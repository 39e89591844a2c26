"""Limits on what is read. Input past one is refused at once; docs/language.md states them."""

CHARACTERS = 100_000  # of a claim, or of a line with its continuations
NESTING = 900  # of an expression; each operator of `a + b + c + ...` counts as a level
ITEMS = 900  # of one list: arguments, variables, hints, links of a chain
INDENTATION = 60  # levels of a proof
DIGITS = 4_000  # of a numeral
EXPONENT = 10_000  # after the `e` of a numeral
NAME = 200  # characters of a name or an ID
TYPE_SIZE = 500  # parts of a type, with its aliases written out
WORK = 60_000  # steps of type inference in one statement
