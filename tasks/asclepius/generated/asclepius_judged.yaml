# Generated from family.py by `make yaml`. Do not edit.
include: ../_judged_yaml
task: asclepius_judged
dataset_name: judged
doc_to_image: images
