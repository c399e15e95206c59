# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_gen_yaml
task: jmedbench_usmleqa_jp_gen_minimal
dataset_name: usmleqa_jp
dataset_kwargs:
  template: minimal
doc_to_text: '{{ question }}

  '
