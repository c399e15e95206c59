# Generated from family.py by `make yaml`. Do not edit.
include:
- ../_mc_yaml
- _rotated_yaml
task: mediconfusion_mc_rotated
dataset_kwargs:
  mode: mc
doc_to_image: images
