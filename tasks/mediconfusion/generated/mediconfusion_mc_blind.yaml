# Generated from family.py by `make yaml`. Do not edit.
include: ../_mc_yaml
task: mediconfusion_mc_blind
dataset_kwargs:
  mode: mc
