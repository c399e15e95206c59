# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: jmedbench_rrtnm_instructed
dataset_name: rrtnm
dataset_kwargs:
  template: instructed
doc_to_text: '{{ instructed }}'
generated_twins:
- jmedbench_rrtnm_gen_instructed
