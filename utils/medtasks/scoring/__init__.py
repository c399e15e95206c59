"""A task's items, and how their responses ended."""
