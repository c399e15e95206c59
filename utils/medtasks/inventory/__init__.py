"""Before a run: which tasks there are, and their data."""
