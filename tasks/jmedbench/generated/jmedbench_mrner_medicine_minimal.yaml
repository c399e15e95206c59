# Generated from family.py by `make yaml`. Do not edit.
include: ../_ner_yaml
task: jmedbench_mrner_medicine_minimal
dataset_name: mrner_medicine
dataset_kwargs:
  template: minimal
doc_to_text: '段落: {{ text }} => {{ entity_name }}:'
