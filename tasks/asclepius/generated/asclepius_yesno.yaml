# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: asclepius_yesno
dataset_name: yesno
doc_to_image: images
