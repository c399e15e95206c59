# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_gen_yaml
task: jmedbench_pubmedqa_jp_gen
dataset_name: pubmedqa_jp
dataset_kwargs:
  template: standard
doc_to_text: '要旨：{{ context }}

  質問：{{ question }}

  答え：'
