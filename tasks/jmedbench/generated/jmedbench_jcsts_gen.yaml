# Generated from family.py by `make yaml`. Do not edit.
include: ../_sts_gen_yaml
task: jmedbench_jcsts_gen
dataset_name: jcsts
dataset_kwargs:
  template: standard
doc_to_text: 'テキスト1：{{ premise }}

  テキスト2：{{ hypothesis }}

  類似度 (0-5)：'
