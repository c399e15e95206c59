# Generated from family.py by `make yaml`. Do not edit.
include:
- ../_choice_yaml
- _rotated_likelihood_yaml
task: jmedbench_igakuqa_sa_to_english_centric_rotated
dataset_name: igakuqa_sa_to
dataset_kwargs:
  template: english_centric
doc_to_text: 'Question: {{ question }}

  {{ option_lines }}

  Answer:'
generated_twins:
- jmedbench_igakuqa_sa_to_gen_english_centric_rotated
