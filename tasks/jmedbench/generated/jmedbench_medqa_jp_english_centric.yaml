# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: jmedbench_medqa_jp_english_centric
dataset_name: medqa_jp
dataset_kwargs:
  template: english_centric
doc_to_text: 'Question: {{ question }}

  {{ option_lines }}

  Answer:'
generated_twins:
- jmedbench_medqa_jp_gen_english_centric
