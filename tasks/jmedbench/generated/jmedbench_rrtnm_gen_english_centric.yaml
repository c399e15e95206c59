# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_gen_yaml
task: jmedbench_rrtnm_gen_english_centric
dataset_name: rrtnm
dataset_kwargs:
  template: english_centric
doc_to_text: 'Context: {{ context }}

  Question: {{ question }}

  {{ option_lines }}

  Answer:'
