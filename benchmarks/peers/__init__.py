"""The same problems, put to other tools."""
