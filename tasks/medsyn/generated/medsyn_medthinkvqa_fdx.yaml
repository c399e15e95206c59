# Generated from family.py by `make yaml`. Do not edit.
include: ../_fdx_yaml
task: medsyn_medthinkvqa_fdx
dataset_name: medthinkvqa
dataset_kwargs:
  mode: fdx
doc_to_image: images
