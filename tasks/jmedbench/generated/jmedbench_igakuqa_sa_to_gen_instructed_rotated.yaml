# Generated from family.py by `make yaml`. Do not edit.
include:
- ../_choice_gen_yaml
- _rotated_yaml
task: jmedbench_igakuqa_sa_to_gen_instructed_rotated
dataset_name: igakuqa_sa_to
dataset_kwargs:
  template: instructed
doc_to_text: '{{ instructed }}'
