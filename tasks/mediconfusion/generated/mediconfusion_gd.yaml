# Generated from family.py by `make yaml`. Do not edit.
include: ../_gd_yaml
task: mediconfusion_gd
dataset_kwargs:
  mode: gd
doc_to_image: images
generated_twins:
- mediconfusion_mc
- mediconfusion_ff
