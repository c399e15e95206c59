"""One self-contained page about the runs of one or more models."""
