# Generated from family.py by `make yaml`. Do not edit.
include: ../_sensitivity_sampled_yaml
task: medsyn_en_sensitivity_sampled
dataset_name: en
dataset_kwargs:
  mode: sensitivity_sampled
doc_to_image: images
