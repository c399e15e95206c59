# Generated from family.py by `make yaml`. Do not edit.
include:
- ../_fdx_yaml
- _rotated_yaml
task: medsyn_en_fdx_rotated
dataset_name: en
dataset_kwargs:
  mode: fdx
doc_to_image: images
