# Generated from family.py by `make yaml`. Do not edit.
include: ../_sensitivity_yaml
task: medsyn_zh_sensitivity_blind
dataset_name: zh
dataset_kwargs:
  mode: sensitivity
  blind: true
generated_twins:
- medsyn_zh_sensitivity_sampled_blind
