# Generated from family.py by `make yaml`. Do not edit.
include: ../_mt_yaml
task: jmedbench_ejmmt_ja_en_instructed
dataset_name: ejmmt_ja_en
dataset_kwargs:
  template: instructed
doc_to_text: '{{ instructed }}'
