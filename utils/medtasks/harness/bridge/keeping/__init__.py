"""Losing no reply: caches, an unfinished run's journal, and the saving of results."""
