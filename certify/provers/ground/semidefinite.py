"""The floating-point side of sums of squares. Importing this module is slow."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import sqrt

import clarabel
import numpy as np
from flint import fmpq
from numpy.typing import NDArray
from scipy import sparse

_NEGLIGIBLE = 1e-6  # an eigenvalue below this share of the largest counts as zero
_DENOMINATORS = (1, 4, 12, 60, 400, 3000)


def solve(columns: Sequence[Mapping[int, fmpq]], height: int, sizes: Sequence[int]) -> list[float] | None:
    """Unknowns for which the columns add up to the first unit vector.

    The leading ones are the upper triangles, by columns, of semidefinite matrices of these sizes.
    """
    entries = [(row, index, float(value)) for index, column in enumerate(columns) for row, value in column.items()]
    scales = [1.0 if i == j else sqrt(2) for size in sizes for j in range(size) for i in range(j + 1)]
    entries += [(height + index, index, -scale) for index, scale in enumerate(scales)]
    rows, indices, values = zip(*entries, strict=True)
    matrix = sparse.csc_matrix((values, (rows, indices)), shape=(height + len(scales), len(columns)))
    target = np.zeros(height + len(scales))
    target[0] = 1
    cones = [clarabel.NonnegativeConeT(1) if size == 1 else clarabel.PSDTriangleConeT(size) for size in sizes]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, 60, 1
    settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = 1e-11
    nothing = sparse.csc_matrix((len(columns), len(columns)))
    cones.insert(0, clarabel.ZeroConeT(height))
    solution = clarabel.DefaultSolver(nothing, np.zeros(len(columns)), matrix, target, cones, settings).solve()
    found = np.array(solution.x)
    error = np.abs((matrix @ found - target)[:height]).max()
    return found.tolist() if "Infeasible" not in str(solution.status) and error < 1e-6 else None


def ranges(solution: Sequence[float], sizes: Sequence[int]) -> list[list[list[fmpq]] | None]:
    """For each matrix a rational basis of its range, or None if it has full rank."""
    values, spectra = iter(solution), []
    for size in sizes:
        gram = np.zeros((size, size))
        for j in range(size):
            for i in range(j + 1):
                gram[i, j] = gram[j, i] = next(values)
        spectra.append(np.linalg.eigh(gram))
    floor = _NEGLIGIBLE * max(eigenvalues[-1] for eigenvalues, _ in spectra)
    return [
        None if eigenvalues[0] > floor else _rational(vectors[:, eigenvalues > floor].T)
        for eigenvalues, vectors in spectra
    ]


def _rational(rows: NDArray[np.float64]) -> list[list[fmpq]]:
    """The reduced echelon form of the rows, with each entry taken for the simplest fraction near it."""
    rows = rows.copy()
    for index in range(len(rows)):
        sizes = np.abs(rows[index:])
        row, column = np.argwhere(sizes >= 0.6 * sizes.max())[0]
        rows[[index, index + row]] = rows[[index + row, index]]
        pivot = rows[index] / rows[index, column]
        rows -= np.outer(rows[:, column], pivot)
        rows[index] = pivot
    return [[_simplest(float(value)) for value in row] for row in rows]


def _simplest(value: float) -> fmpq:
    for denominator in _DENOMINATORS:
        guess = Fraction(value).limit_denominator(denominator)
        if abs(guess - value) < 0.01 / denominator:
            break
    return fmpq(guess.numerator, guess.denominator)
