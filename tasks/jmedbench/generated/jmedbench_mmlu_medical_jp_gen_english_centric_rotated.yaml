# Generated from family.py by `make yaml`. Do not edit.
include:
- ../_choice_gen_yaml
- _rotated_yaml
task: jmedbench_mmlu_medical_jp_gen_english_centric_rotated
dataset_name: mmlu_medical_jp
dataset_kwargs:
  template: english_centric
doc_to_text: 'Question: {{ question }}

  {{ option_lines }}

  Answer:'
