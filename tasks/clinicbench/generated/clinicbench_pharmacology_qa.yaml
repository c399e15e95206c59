# Generated from family.py by `make yaml`. Do not edit.
include: ../_pharmacology_yaml
task: clinicbench_pharmacology_qa
tag: clinicbench
task_alias: clinicbench_pharmacology_qa (the 213-item pharmacology slice)
dataset_name: pharmacology_qa
doc_to_text: '{{ query }}'
