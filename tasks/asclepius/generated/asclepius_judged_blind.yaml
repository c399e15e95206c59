# Generated from family.py by `make yaml`. Do not edit.
include: ../_judged_yaml
task: asclepius_judged_blind
dataset_name: judged
