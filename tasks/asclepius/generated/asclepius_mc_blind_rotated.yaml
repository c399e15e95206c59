# Generated from family.py by `make yaml`. Do not edit.
include:
- ../_choice_yaml
- _rotated_yaml
task: asclepius_mc_blind_rotated
dataset_name: mc
tag: asclepius_mc_rotated_blind
