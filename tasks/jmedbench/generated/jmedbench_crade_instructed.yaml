# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: jmedbench_crade_instructed
dataset_name: crade
dataset_kwargs:
  template: instructed
doc_to_text: '{{ instructed }}'
generated_twins:
- jmedbench_crade_gen_instructed
