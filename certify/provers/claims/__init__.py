"""Deciding one claim: `certify prove`, `certify.prove`, and the search for counterexamples."""
