# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: asclepius_severity
dataset_name: severity
doc_to_image: images
