# Generated from family.py by `make yaml`. Do not edit.
include:
- ../_gd_yaml
- _rotated_likelihood_yaml
task: mediconfusion_gd_rotated
dataset_kwargs:
  mode: gd
doc_to_image: images
generated_twins:
- mediconfusion_mc_rotated
