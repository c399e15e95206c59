# Generated from family.py by `make yaml`. Do not edit.
include: ../_ner_yaml
task: jmedbench_ncbi_disease_jp_english_centric
dataset_name: ncbi_disease_jp
dataset_kwargs:
  template: english_centric
doc_to_text: 'Paragraph: {{ text }} => {{ entity_name }}:'
