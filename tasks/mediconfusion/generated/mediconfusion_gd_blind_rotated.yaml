# Generated from family.py by `make yaml`. Do not edit.
include:
- ../_gd_yaml
- _rotated_likelihood_yaml
task: mediconfusion_gd_blind_rotated
dataset_kwargs:
  mode: gd
generated_twins:
- mediconfusion_mc_blind_rotated
tag: mediconfusion_gd_rotated_blind
