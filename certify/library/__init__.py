"""Finding, loading, checking and writing certificates."""
