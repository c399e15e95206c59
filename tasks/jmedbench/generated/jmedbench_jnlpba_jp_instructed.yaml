# Generated from family.py by `make yaml`. Do not edit.
include: ../_ner_yaml
task: jmedbench_jnlpba_jp_instructed
dataset_name: jnlpba_jp
dataset_kwargs:
  template: instructed
doc_to_text: '段落: {{ text }} => {{ entity_name }}:'
