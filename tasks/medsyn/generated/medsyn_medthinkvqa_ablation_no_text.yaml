# Generated from family.py by `make yaml`. Do not edit.
include: ../_fdx_yaml
task: medsyn_medthinkvqa_ablation_no_text
dataset_name: medthinkvqa
dataset_kwargs:
  mode: fdx
  ablation: no_text
doc_to_image: images
