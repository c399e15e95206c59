# Generated from family.py by `make yaml`. Do not edit.
include: ../_sensitivity_sampled_yaml
task: medsyn_zh_sensitivity_sampled
dataset_name: zh
dataset_kwargs:
  mode: sensitivity_sampled
doc_to_image: images
