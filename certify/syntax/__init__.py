"""The source language: reading it, giving it types, and printing terms in it. Import the submodules."""
