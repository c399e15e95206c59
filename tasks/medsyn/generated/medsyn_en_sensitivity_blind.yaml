# Generated from family.py by `make yaml`. Do not edit.
include: ../_sensitivity_yaml
task: medsyn_en_sensitivity_blind
dataset_name: en
dataset_kwargs:
  mode: sensitivity
  blind: true
generated_twins:
- medsyn_en_sensitivity_sampled_blind
