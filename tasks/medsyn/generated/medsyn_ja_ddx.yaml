# Generated from family.py by `make yaml`. Do not edit.
include: ../_ddx_yaml
task: medsyn_ja_ddx
task_alias: medsyn_ja_ddx [medtasks extension]
dataset_name: ja
dataset_kwargs:
  mode: ddx
doc_to_image: images
