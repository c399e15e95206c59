# Generated from family.py by `make yaml`. Do not edit.
include: ../_ddx_yaml
task: medsyn_ja_ddx_blind
task_alias: medsyn_ja_ddx_blind [medtasks extension]
dataset_name: ja
dataset_kwargs:
  mode: ddx
  blind: true
