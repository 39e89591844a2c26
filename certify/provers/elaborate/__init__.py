"""The elaborator: it follows the steps of a written proof and has the provers fill the gaps between them."""

from certify.provers.elaborate.steps import prove_theorem

__all__ = ["prove_theorem"]
