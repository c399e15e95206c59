"""Whether a model has seen a benchmark's items."""
