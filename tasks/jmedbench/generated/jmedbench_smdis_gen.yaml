# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_gen_yaml
task: jmedbench_smdis_gen
dataset_name: smdis
dataset_kwargs:
  template: standard
doc_to_text: '文脈：{{ context }}

  質問：{{ question }}

  {{ option_lines }}

  答え：'
