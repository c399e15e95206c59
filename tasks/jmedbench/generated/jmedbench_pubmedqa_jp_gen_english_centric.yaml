# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_gen_yaml
task: jmedbench_pubmedqa_jp_gen_english_centric
dataset_name: pubmedqa_jp
dataset_kwargs:
  template: english_centric
doc_to_text: 'Abstract: {{ context }}

  Question: {{ question }}

  Answer:'
