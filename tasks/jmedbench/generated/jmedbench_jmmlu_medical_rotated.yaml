# Generated from family.py by `make yaml`. Do not edit.
include:
- ../_choice_yaml
- _rotated_likelihood_yaml
task: jmedbench_jmmlu_medical_rotated
dataset_name: jmmlu_medical
dataset_kwargs:
  template: standard
doc_to_text: '質問：{{ question }}

  {{ option_lines }}

  答え：'
generated_twins:
- jmedbench_jmmlu_medical_gen_rotated
