# Generated from family.py by `make yaml`. Do not edit.
include: ../_ner_yaml
task: jmedbench_bc5disease_jp
dataset_name: bc5disease_jp
dataset_kwargs:
  template: standard
doc_to_text: '段落: {{ text }} => {{ entity_name }}:'
