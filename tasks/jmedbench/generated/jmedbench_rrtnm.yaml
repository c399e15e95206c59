# Generated from family.py by `make yaml`. Do not edit.
include: ../_choice_yaml
task: jmedbench_rrtnm
dataset_name: rrtnm
dataset_kwargs:
  template: standard
doc_to_text: '文脈：{{ context }}

  質問：{{ question }}

  {{ option_lines }}

  答え：'
generated_twins:
- jmedbench_rrtnm_gen
