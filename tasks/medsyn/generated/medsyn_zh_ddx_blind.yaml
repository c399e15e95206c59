# Generated from family.py by `make yaml`. Do not edit.
include: ../_ddx_yaml
task: medsyn_zh_ddx_blind
dataset_name: zh
dataset_kwargs:
  mode: ddx
  blind: true
