# Generated from family.py by `make yaml`. Do not edit.
include: ../_sensitivity_yaml
task: medsyn_en_sensitivity
dataset_name: en
dataset_kwargs:
  mode: sensitivity
doc_to_image: images
generated_twins:
- medsyn_en_sensitivity_sampled
