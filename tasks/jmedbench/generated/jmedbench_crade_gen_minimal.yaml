# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_gen_yaml
task: jmedbench_crade_gen_minimal
dataset_name: crade
dataset_kwargs:
  template: minimal
doc_to_text: '{{ context }}

  {{ question }}

  '
