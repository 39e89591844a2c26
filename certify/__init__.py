"""An exact certificate checker for bandit and online-learning theory."""
