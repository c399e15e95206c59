# Generated from family.py by `make yaml`. Do not edit.
include:
- ../_choice_gen_yaml
- _rotated_yaml
task: jmedbench_usmleqa_jp_gen_instructed_rotated
dataset_name: usmleqa_jp
dataset_kwargs:
  template: instructed
doc_to_text: '{{ instructed }}'
