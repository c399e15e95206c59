# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: asclepius_mc
dataset_name: mc
doc_to_image: images
