# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_gen_yaml
task: jmedbench_igakuqa_sa_to_gen_instructed
dataset_name: igakuqa_sa_to
dataset_kwargs:
  template: instructed
doc_to_text: '{{ instructed }}'
