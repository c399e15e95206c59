"""Whether two texts say the same, as a clinician would judge it."""
