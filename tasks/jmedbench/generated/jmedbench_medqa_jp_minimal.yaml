# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: jmedbench_medqa_jp_minimal
dataset_name: medqa_jp
dataset_kwargs:
  template: minimal
doc_to_text: '{{ question }}

  '
generated_twins:
- jmedbench_medqa_jp_gen_minimal
