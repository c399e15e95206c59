# Generated from family.py by `make yaml`. Do not edit.
include: ../_sensitivity_sampled_yaml
task: medsyn_ja_sensitivity_sampled
task_alias: medsyn_ja_sensitivity_sampled [medtasks extension]
dataset_name: ja
dataset_kwargs:
  mode: sensitivity_sampled
doc_to_image: images
