"""From a table as people type it, and the files that it names, to cases."""
