# Generated from family.py by `make yaml`. Do not edit.
include: ../_ff_yaml
task: mediconfusion_ff_blind
dataset_kwargs:
  mode: ff
