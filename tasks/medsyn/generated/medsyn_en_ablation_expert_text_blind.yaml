# Generated from family.py by `make yaml`. Do not edit.
include: ../_expert_text_yaml
task: medsyn_en_ablation_expert_text_blind
dataset_name: en
dataset_kwargs:
  mode: fdx
  ablation: expert_text
  blind: true
