# Generated from family.py by `make yaml`. Do not edit.
include: ../_gd_yaml
task: mediconfusion_gd_blind
dataset_kwargs:
  mode: gd
generated_twins:
- mediconfusion_mc_blind
- mediconfusion_ff_blind
