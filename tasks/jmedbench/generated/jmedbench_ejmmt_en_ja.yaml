# Generated from family.py by `make yaml`. Do not edit.
include: ../_mt_yaml
task: jmedbench_ejmmt_en_ja
dataset_name: ejmmt_en_ja
dataset_kwargs:
  template: standard
doc_to_text: 翻訳（English => 日本語）：{{ source_text }} =>
