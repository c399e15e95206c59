# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: jmedbench_jmmlu_medical_instructed
dataset_name: jmmlu_medical
dataset_kwargs:
  template: instructed
doc_to_text: '{{ instructed }}'
generated_twins:
- jmedbench_jmmlu_medical_gen_instructed
