# Generated from family.py by `make yaml`. Do not edit.
include: ../_expert_text_yaml
task: medsyn_medthinkvqa_ablation_expert_text_blind
dataset_name: medthinkvqa
dataset_kwargs:
  mode: fdx
  ablation: expert_text
  blind: true
