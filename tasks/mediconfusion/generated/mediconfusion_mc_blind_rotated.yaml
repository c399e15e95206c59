# Generated from family.py by `make yaml`. Do not edit.
include:
- ../_mc_yaml
- _rotated_yaml
task: mediconfusion_mc_blind_rotated
dataset_kwargs:
  mode: mc
tag: mediconfusion_mc_rotated_blind
