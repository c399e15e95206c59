# Generated from family.py by `make yaml`. Do not edit.
include: ../_ddx_judged_yaml
task: medsyn_ja_ddx_judged_blind
task_alias: medsyn_ja_ddx_judged_blind [medtasks extension]
dataset_name: ja
dataset_kwargs:
  mode: ddx
  blind: true
