# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: jmedbench_pubmedqa_jp
dataset_name: pubmedqa_jp
dataset_kwargs:
  template: standard
doc_to_text: '要旨：{{ context }}

  質問：{{ question }}

  答え：'
generated_twins:
- jmedbench_pubmedqa_jp_gen
