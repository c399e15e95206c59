# Generated from family.py by `make yaml`. Do not edit.
include: ../_sensitivity_yaml
task: medsyn_ja_sensitivity
task_alias: medsyn_ja_sensitivity [medtasks extension]
dataset_name: ja
dataset_kwargs:
  mode: sensitivity
doc_to_image: images
generated_twins:
- medsyn_ja_sensitivity_sampled
