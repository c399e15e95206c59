# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: jmedbench_smdis_minimal
dataset_name: smdis
dataset_kwargs:
  template: minimal
doc_to_text: '{{ context }}

  {{ question }}

  '
generated_twins:
- jmedbench_smdis_gen_minimal
