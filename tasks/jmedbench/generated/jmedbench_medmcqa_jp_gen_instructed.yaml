# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_gen_yaml
task: jmedbench_medmcqa_jp_gen_instructed
dataset_name: medmcqa_jp
dataset_kwargs:
  template: instructed
doc_to_text: '{{ instructed }}'
