# Generated from family.py by `make yaml`. Do not edit.
include: ../_fdx_yaml
task: medsyn_en_ablation_full
dataset_name: en
dataset_kwargs:
  mode: fdx
  ablation: full
doc_to_image: images
