# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: jmedbench_jmmlu_medical_minimal
dataset_name: jmmlu_medical
dataset_kwargs:
  template: minimal
doc_to_text: '{{ question }}

  '
generated_twins:
- jmedbench_jmmlu_medical_gen_minimal
