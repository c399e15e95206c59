# Generated from family.py by `make yaml`. Do not edit.
include: ../_mt_yaml
task: jmedbench_ejmmt_ja_en_minimal
dataset_name: ejmmt_ja_en
dataset_kwargs:
  template: minimal
doc_to_text: '{{ source_text }} =>'
