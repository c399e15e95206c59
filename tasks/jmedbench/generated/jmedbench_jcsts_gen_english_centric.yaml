# Generated from family.py by `make yaml`. Do not edit.
include: ../_sts_gen_yaml
task: jmedbench_jcsts_gen_english_centric
dataset_name: jcsts
dataset_kwargs:
  template: english_centric
doc_to_text: 'Text 1: {{ premise }}

  Text 2: {{ hypothesis }}

  Semantic Text Similarity (0-5):'
