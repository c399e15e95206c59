# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: jmedbench_usmleqa_jp_instructed
dataset_name: usmleqa_jp
dataset_kwargs:
  template: instructed
doc_to_text: '{{ instructed }}'
generated_twins:
- jmedbench_usmleqa_jp_gen_instructed
