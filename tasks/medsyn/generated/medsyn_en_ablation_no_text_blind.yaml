# Generated from family.py by `make yaml`. Do not edit.
include: ../_fdx_yaml
task: medsyn_en_ablation_no_text_blind
dataset_name: en
dataset_kwargs:
  mode: fdx
  ablation: no_text
  blind: true
