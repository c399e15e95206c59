# Generated from family.py by `make yaml`. Do not edit.
include: ../_fdx_yaml
task: medsyn_ja_fdx_blind
task_alias: medsyn_ja_fdx_blind [medtasks extension]
dataset_name: ja
dataset_kwargs:
  mode: fdx
  blind: true
