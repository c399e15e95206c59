# Generated from family.py by `make yaml`. Do not edit.
include: ../_fdx_yaml
task: medsyn_zh_ablation_no_text
dataset_name: zh
dataset_kwargs:
  mode: fdx
  ablation: no_text
doc_to_image: images
