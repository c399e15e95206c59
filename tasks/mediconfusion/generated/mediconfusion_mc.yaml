# Generated from family.py by `make yaml`. Do not edit.
include: ../_mc_yaml
task: mediconfusion_mc
dataset_kwargs:
  mode: mc
doc_to_image: images
