# Generated from family.py by `make yaml`. Do not edit.
include: ../_fdx_yaml
task: medsyn_ja_fdx
task_alias: medsyn_ja_fdx [medtasks extension]
dataset_name: ja
dataset_kwargs:
  mode: fdx
doc_to_image: images
