# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_gen_yaml
task: jmedbench_medmcqa_jp_gen_minimal
dataset_name: medmcqa_jp
dataset_kwargs:
  template: minimal
doc_to_text: '{{ question }}

  '
