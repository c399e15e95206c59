# Generated from family.py by `make yaml`. Do not edit.
include: ../_report_yaml
task: asclepius_report_blind
dataset_name: report
