# Generated from family.py by `make yaml`. Do not edit.
include: ../_report_yaml
task: asclepius_report
dataset_name: report
doc_to_image: images
