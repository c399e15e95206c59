# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_mcqa_all_templates
task:
- jmedbench_mcqa
- jmedbench_mcqa_minimal
- jmedbench_mcqa_english_centric
- jmedbench_mcqa_instructed
metadata:
  version: 3
