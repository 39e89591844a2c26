"""Limits that keep a small certificate from costing much, or from aborting the process inside FLINT."""

import sys

DEPTH = 1_000  # nesting of a term or a type
BITS = 1 << 17  # of a numerator or a denominator: about 39,000 digits
DEGREE = 512  # of a monomial
PRODUCTS = 400_000  # pairs of monomials in one multiplication
STEPS = 500_000  # in one proof
TYPE_SIZE = 5_000  # parts of a type written out
WORK = 4_000_000  # units for the terms of one certificate, and again for its steps; see work.py
WORK_PER_ROW = 100  # further units for each term and each step
PRECISION = 1 << 14  # bits of a ball
EXPONENT_BITS = 64  # a larger integer exponent is enclosed through exp and log

# Term traversals recurse, a few frames a level.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 20 * DEPTH))
