# Generated from family.py by `make yaml`. Do not edit.
include: ../_ff_yaml
task: mediconfusion_ff
dataset_kwargs:
  mode: ff
doc_to_image: images
