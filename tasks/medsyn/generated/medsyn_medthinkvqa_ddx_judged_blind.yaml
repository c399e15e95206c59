# Generated from family.py by `make yaml`. Do not edit.
include: ../_ddx_judged_yaml
task: medsyn_medthinkvqa_ddx_judged_blind
dataset_name: medthinkvqa
dataset_kwargs:
  mode: ddx
  blind: true
