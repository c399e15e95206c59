# Generated from family.py by `make yaml`. Do not edit.
include: ../_opencompass_yaml
task: clinicbench_opencompass
task_alias: clinicbench_opencompass (the 213-item pharmacology slice)
dataset_name: pharmacology_qa
dataset_kwargs:
  judged: true
doc_to_text: '{{ query }}'
