# Generated from family.py by `make yaml`. Do not edit.
include: ../_mt_yaml
task: jmedbench_ejmmt_en_ja_instructed
dataset_name: ejmmt_en_ja
dataset_kwargs:
  template: instructed
doc_to_text: '{{ instructed }}'
