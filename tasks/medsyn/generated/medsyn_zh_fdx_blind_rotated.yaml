# Generated from family.py by `make yaml`. Do not edit.
include:
- ../_fdx_yaml
- _rotated_yaml
task: medsyn_zh_fdx_blind_rotated
dataset_name: zh
dataset_kwargs:
  mode: fdx
  blind: true
tag: medsyn_zh_fdx_rotated_blind
