# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_gen_yaml
task: jmedbench_rrtnm_gen_instructed
dataset_name: rrtnm
dataset_kwargs:
  template: instructed
doc_to_text: '{{ instructed }}'
