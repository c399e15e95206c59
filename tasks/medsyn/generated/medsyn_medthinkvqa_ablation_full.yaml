# Generated from family.py by `make yaml`. Do not edit.
include: ../_fdx_yaml
task: medsyn_medthinkvqa_ablation_full
dataset_name: medthinkvqa
dataset_kwargs:
  mode: fdx
  ablation: full
doc_to_image: images
