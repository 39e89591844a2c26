"""Untrusted proof search. Everything here can only produce theorems by calling the kernel."""
