# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_gen_yaml
task: jmedbench_igakuqa_sa_to_gen
dataset_name: igakuqa_sa_to
dataset_kwargs:
  template: standard
doc_to_text: '質問：{{ question }}

  {{ option_lines }}

  答え：'
