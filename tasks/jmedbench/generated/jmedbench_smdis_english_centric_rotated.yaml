# Generated from family.py by `make yaml`. Do not edit.
include:
- ../_choice_yaml
- _rotated_likelihood_yaml
task: jmedbench_smdis_english_centric_rotated
dataset_name: smdis
dataset_kwargs:
  template: english_centric
doc_to_text: 'Context: {{ context }}

  Question: {{ question }}

  {{ option_lines }}

  Answer:'
generated_twins:
- jmedbench_smdis_gen_english_centric_rotated
