"""Policies: each is a small state with action probabilities and an update."""
