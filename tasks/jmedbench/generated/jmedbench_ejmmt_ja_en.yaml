# Generated from family.py by `make yaml`. Do not edit.
include: ../_mt_yaml
task: jmedbench_ejmmt_ja_en
dataset_name: ejmmt_ja_en
dataset_kwargs:
  template: standard
doc_to_text: 'Translation (日本語 => English): {{ source_text }} =>'
