# Generated from family.py by `make yaml`. Do not edit.
include: ../_ps_yaml
task: mediconfusion_ps
dataset_kwargs:
  mode: ps
doc_to_image: images
generated_twins:
- mediconfusion_mc
- mediconfusion_ff
