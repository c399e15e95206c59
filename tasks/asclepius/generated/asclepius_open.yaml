# Generated from family.py by `make yaml`. Do not edit.
include: ../_open_yaml
task: asclepius_open
dataset_name: open
doc_to_image: images
