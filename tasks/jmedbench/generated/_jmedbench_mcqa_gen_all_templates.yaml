# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_mcqa_gen_all_templates
task:
- jmedbench_mcqa_gen
- jmedbench_mcqa_gen_minimal
- jmedbench_mcqa_gen_english_centric
- jmedbench_mcqa_gen_instructed
metadata:
  version: 3
