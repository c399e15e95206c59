# Generated from family.py by `make yaml`. Do not edit.
include:
- ../_choice_gen_yaml
- _rotated_yaml
task: jmedbench_crade_gen_rotated
dataset_name: crade
dataset_kwargs:
  template: standard
doc_to_text: '文脈：{{ context }}

  質問：{{ question }}

  {{ option_lines }}

  答え：'
