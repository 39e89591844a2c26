"""Enumerators. `walk` handles every instance; `counts` and `tree` give the same answers faster on common ones."""
