# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: jmedbench_igakuqa_sa_to_minimal
dataset_name: igakuqa_sa_to
dataset_kwargs:
  template: minimal
doc_to_text: '{{ question }}

  '
generated_twins:
- jmedbench_igakuqa_sa_to_gen_minimal
