# Generated from family.py by `make yaml`. Do not edit.
include: ../_mt_yaml
task: jmedbench_ejmmt_en_ja_english_centric
dataset_name: ejmmt_en_ja
dataset_kwargs:
  template: english_centric
doc_to_text: 'Translation (English => Japanese): {{ source_text }} =>'
