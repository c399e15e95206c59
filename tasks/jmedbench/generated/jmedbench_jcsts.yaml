# Generated from family.py by `make yaml`. Do not edit.
include: ../_sts_yaml
task: jmedbench_jcsts
dataset_name: jcsts
dataset_kwargs:
  template: standard
doc_to_text: 'テキスト1：{{ premise }}

  テキスト2：{{ hypothesis }}

  類似度 (0-5)：'
generated_twins:
- jmedbench_jcsts_gen
