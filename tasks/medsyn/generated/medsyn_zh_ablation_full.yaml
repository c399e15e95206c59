# Generated from family.py by `make yaml`. Do not edit.
include: ../_fdx_yaml
task: medsyn_zh_ablation_full
dataset_name: zh
dataset_kwargs:
  mode: fdx
  ablation: full
doc_to_image: images
