"""What saved runs show: tables, controls and comparisons."""
