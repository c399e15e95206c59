# Generated from family.py by `make yaml`. Do not edit.
include:
- ../_pharmacology_yaml
- _rotated_yaml
task: clinicbench_pharmacology_qa_rotated
task_alias: clinicbench_pharmacology_qa_rotated (the 213-item pharmacology slice)
dataset_name: pharmacology_qa
doc_to_text: '{{ query }}'
tag: clinicbench_rotated
