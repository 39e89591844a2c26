"""Exact history laws of finite bandit instances. `certify.laws.api.law` is the way in."""
