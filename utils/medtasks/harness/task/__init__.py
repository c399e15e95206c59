"""The harness's Task for the pack's YAML, by ordinary subclassing."""
