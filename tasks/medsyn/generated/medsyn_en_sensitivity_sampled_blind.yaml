# Generated from family.py by `make yaml`. Do not edit.
include: ../_sensitivity_sampled_yaml
task: medsyn_en_sensitivity_sampled_blind
dataset_name: en
dataset_kwargs:
  mode: sensitivity_sampled
  blind: true
