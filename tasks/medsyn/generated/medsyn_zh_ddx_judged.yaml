# Generated from family.py by `make yaml`. Do not edit.
include: ../_ddx_judged_yaml
task: medsyn_zh_ddx_judged
dataset_name: zh
dataset_kwargs:
  mode: ddx
doc_to_image: images
