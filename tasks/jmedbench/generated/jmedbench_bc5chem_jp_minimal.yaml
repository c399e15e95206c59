# Generated from family.py by `make yaml`. Do not edit.
include: ../_ner_yaml
task: jmedbench_bc5chem_jp_minimal
dataset_name: bc5chem_jp
dataset_kwargs:
  template: minimal
doc_to_text: '段落: {{ text }} => {{ entity_name }}:'
