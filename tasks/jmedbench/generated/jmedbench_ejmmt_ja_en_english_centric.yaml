# Generated from family.py by `make yaml`. Do not edit.
include: ../_mt_yaml
task: jmedbench_ejmmt_ja_en_english_centric
dataset_name: ejmmt_ja_en
dataset_kwargs:
  template: english_centric
doc_to_text: 'Translation (Japanese => English): {{ source_text }} =>'
