# Generated from family.py by `make yaml`. Do not edit.
include: ../_fdx_yaml
task: medsyn_ja_ablation_random_text
task_alias: medsyn_ja_ablation_random_text [medtasks extension]
dataset_name: ja
dataset_kwargs:
  mode: fdx
  ablation: random_text
doc_to_image: images
