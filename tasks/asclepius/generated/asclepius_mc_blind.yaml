# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: asclepius_mc_blind
dataset_name: mc
