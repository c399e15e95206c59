# Generated from family.py by `make yaml`. Do not edit.
include: ../_sensitivity_yaml
task: medsyn_zh_sensitivity
dataset_name: zh
dataset_kwargs:
  mode: sensitivity
doc_to_image: images
generated_twins:
- medsyn_zh_sensitivity_sampled
