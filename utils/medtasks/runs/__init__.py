"""A saved run: opening it and scoring it."""
