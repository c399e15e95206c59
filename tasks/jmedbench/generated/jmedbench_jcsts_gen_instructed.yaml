# Generated from family.py by `make yaml`. Do not edit.
include: ../_sts_gen_yaml
task: jmedbench_jcsts_gen_instructed
dataset_name: jcsts
dataset_kwargs:
  template: instructed
doc_to_text: '{{ instructed }}'
