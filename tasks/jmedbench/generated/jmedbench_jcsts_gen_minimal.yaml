# Generated from family.py by `make yaml`. Do not edit.
include: ../_sts_gen_yaml
task: jmedbench_jcsts_gen_minimal
dataset_name: jcsts
dataset_kwargs:
  template: minimal
doc_to_text: '{{ premise }}

  {{ hypothesis }}

  '
