# Generated from family.py by `make yaml`. Do not edit.
include: ../_ddx_yaml
task: medsyn_medthinkvqa_ddx
dataset_name: medthinkvqa
dataset_kwargs:
  mode: ddx
doc_to_image: images
