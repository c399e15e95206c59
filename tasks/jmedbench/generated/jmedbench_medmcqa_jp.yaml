# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: jmedbench_medmcqa_jp
dataset_name: medmcqa_jp
dataset_kwargs:
  template: standard
doc_to_text: '質問：{{ question }}

  {{ option_lines }}

  答え：'
generated_twins:
- jmedbench_medmcqa_jp_gen
