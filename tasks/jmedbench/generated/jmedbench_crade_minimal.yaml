# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: jmedbench_crade_minimal
dataset_name: crade
dataset_kwargs:
  template: minimal
doc_to_text: '{{ context }}

  {{ question }}

  '
generated_twins:
- jmedbench_crade_gen_minimal
