# Generated from family.py by `make yaml`. Do not edit.
include: ../_ps_yaml
task: mediconfusion_ps_blind
dataset_kwargs:
  mode: ps
generated_twins:
- mediconfusion_mc_blind
- mediconfusion_ff_blind
