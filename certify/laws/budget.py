"""The state budget: counts an enumeration's work, reports progress, and refuses early what will not fit."""

from collections.abc import Callable
from math import log

from certify.errors import InputError

DEFAULT_STATES = 10_000_000
_SAMPLE = 30_000  # Growth is extrapolated only after this many states.

# Called after each round with the rounds finished and the horizon.
Progress = Callable[[int, int], None]


class Budget:
    """A limit on the states that one pass over the rounds may visit."""

    def __init__(self, limit: int = DEFAULT_STATES, progress: Progress | None = None) -> None:
        self.limit = limit
        self.progress = progress
        self.peak = 0  # The size of the largest pass so far.
        self.begin(0)

    def begin(self, horizon: int, grows_until: int | None = None) -> None:
        """Start a pass. Layers are expected to keep growing up to round `grows_until`, by default the horizon."""
        self._horizon = horizon
        self._grows_until = horizon if grows_until is None else min(horizon, grows_until)
        self._sizes = [1]
        self._spent = 0

    def require(self, states: int) -> None:
        """Refuse work of a size known beforehand."""
        self.peak = max(self.peak, states)
        if states > self.limit:
            self._refuse(log(states, 10))

    def finish_round(self, states: int) -> None:
        """Count one layer, and refuse if the pass is over the limit or plainly heading far past it."""
        self._sizes.append(max(states, 1))
        self._spent += states
        self.peak = max(self.peak, self._spent)
        rounds = len(self._sizes) - 1
        if self._spent > min(_SAMPLE, self.limit):
            digits = self._projected_digits(rounds)
            if self._spent > self.limit or (rounds >= 6 and digits > log(2 * self.limit, 10)):
                self._refuse(digits)
        self.report(rounds)

    def report(self, rounds: int) -> None:
        """Show progress, if anyone is watching."""
        if self.progress:
            self.progress(rounds, self._horizon)

    def _projected_digits(self, t: int) -> float:
        """The base-10 logarithm of the whole pass's size, from a power or exponential law fitted to its layers."""
        end, half = self._grows_until, (t + 1) // 2
        if t >= end or half == t:
            return log(self._spent, 10)
        now, then = log(self._sizes[t], 10), log(self._sizes[half], 10)
        growth = max(now - then, 0)
        if growth / (t - half) > max(0.95 * then / half, 0.1):
            return max(now + growth * (end - t) / (t - half) + 0.3, log(self._spent, 10))
        degree = growth / log(t / half, 10)
        return max(now + degree * log(end / t, 10) + log(end / (degree + 1), 10), log(self._spent, 10))

    def _refuse(self, digits: float) -> None:
        estimate = f"{float(f'{10**digits:.1e}'):,.0f}" if digits < 12 else f"10^{digits:.0f}"
        raise InputError(
            f"the instance needs an estimated {estimate} states or more, past the budget of {self.limit:,}; "
            "shorten the horizon, or raise the budget with --max-states"
        )
