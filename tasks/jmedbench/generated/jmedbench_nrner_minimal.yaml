# Generated from family.py by `make yaml`. Do not edit.
include: ../_ner_yaml
task: jmedbench_nrner_minimal
dataset_name: nrner
dataset_kwargs:
  template: minimal
doc_to_text: '段落: {{ text }} => {{ entity_name }}:'
