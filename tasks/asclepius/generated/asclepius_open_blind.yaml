# Generated from family.py by `make yaml`. Do not edit.
include: ../_open_yaml
task: asclepius_open_blind
dataset_name: open
