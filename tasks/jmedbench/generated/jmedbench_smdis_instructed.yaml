# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: jmedbench_smdis_instructed
dataset_name: smdis
dataset_kwargs:
  template: instructed
doc_to_text: '{{ instructed }}'
generated_twins:
- jmedbench_smdis_gen_instructed
