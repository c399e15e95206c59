# Generated from family.py by `make yaml`. Do not edit.
include: ../_fdx_yaml
task: medsyn_ja_ablation_full
task_alias: medsyn_ja_ablation_full [medtasks extension]
dataset_name: ja
dataset_kwargs:
  mode: fdx
  ablation: full
doc_to_image: images
