# Generated from family.py by `make yaml`. Do not edit.
include:
- ../_choice_yaml
- _rotated_likelihood_yaml
task: jmedbench_jmmlu_medical_english_centric_rotated
dataset_name: jmmlu_medical
dataset_kwargs:
  template: english_centric
doc_to_text: 'Question: {{ question }}

  {{ option_lines }}

  Answer:'
generated_twins:
- jmedbench_jmmlu_medical_gen_english_centric_rotated
