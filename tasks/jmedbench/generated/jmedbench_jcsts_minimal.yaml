# Generated from family.py by `make yaml`. Do not edit.
include: ../_sts_yaml
task: jmedbench_jcsts_minimal
dataset_name: jcsts
dataset_kwargs:
  template: minimal
doc_to_text: '{{ premise }}

  {{ hypothesis }}

  '
generated_twins:
- jmedbench_jcsts_gen_minimal
