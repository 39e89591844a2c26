"""Automation for goals with quantifiers, definitions, sums and expectations. `prove.py` is the entry."""
