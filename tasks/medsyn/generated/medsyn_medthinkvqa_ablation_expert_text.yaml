# Generated from family.py by `make yaml`. Do not edit.
include: ../_expert_text_yaml
task: medsyn_medthinkvqa_ablation_expert_text
dataset_name: medthinkvqa
dataset_kwargs:
  mode: fdx
  ablation: expert_text
doc_to_image: images
