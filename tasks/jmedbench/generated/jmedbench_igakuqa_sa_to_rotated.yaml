# Generated from family.py by `make yaml`. Do not edit.
include:
- ../_choice_yaml
- _rotated_likelihood_yaml
task: jmedbench_igakuqa_sa_to_rotated
dataset_name: igakuqa_sa_to
dataset_kwargs:
  template: standard
doc_to_text: '質問：{{ question }}

  {{ option_lines }}

  答え：'
generated_twins:
- jmedbench_igakuqa_sa_to_gen_rotated
