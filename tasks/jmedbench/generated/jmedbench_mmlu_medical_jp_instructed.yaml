# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: jmedbench_mmlu_medical_jp_instructed
dataset_name: mmlu_medical_jp
dataset_kwargs:
  template: instructed
doc_to_text: '{{ instructed }}'
generated_twins:
- jmedbench_mmlu_medical_jp_gen_instructed
