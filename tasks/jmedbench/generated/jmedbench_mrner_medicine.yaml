# Generated from family.py by `make yaml`. Do not edit.
include: ../_ner_yaml
task: jmedbench_mrner_medicine
dataset_name: mrner_medicine
dataset_kwargs:
  template: standard
doc_to_text: '段落: {{ text }} => {{ entity_name }}:'
