"""From each data set's files to items."""
