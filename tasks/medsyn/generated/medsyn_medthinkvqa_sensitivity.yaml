# Generated from family.py by `make yaml`. Do not edit.
include: ../_sensitivity_yaml
task: medsyn_medthinkvqa_sensitivity
dataset_name: medthinkvqa
dataset_kwargs:
  mode: sensitivity
doc_to_image: images
generated_twins:
- medsyn_medthinkvqa_sensitivity_sampled
