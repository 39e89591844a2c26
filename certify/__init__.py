"""An exact certificate checker for bandit and online-learning theory."""

__version__ = "0.1.0"
