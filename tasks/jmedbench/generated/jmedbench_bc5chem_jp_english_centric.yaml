# Generated from family.py by `make yaml`. Do not edit.
include: ../_ner_yaml
task: jmedbench_bc5chem_jp_english_centric
dataset_name: bc5chem_jp
dataset_kwargs:
  template: english_centric
doc_to_text: 'Paragraph: {{ text }} => {{ entity_name }}:'
