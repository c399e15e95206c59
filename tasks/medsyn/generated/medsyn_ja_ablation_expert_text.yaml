# Generated from family.py by `make yaml`. Do not edit.
include: ../_expert_text_yaml
task: medsyn_ja_ablation_expert_text
task_alias: medsyn_ja_ablation_expert_text [medtasks extension]
dataset_name: ja
dataset_kwargs:
  mode: fdx
  ablation: expert_text
doc_to_image: images
