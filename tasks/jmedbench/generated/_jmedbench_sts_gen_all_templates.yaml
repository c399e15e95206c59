# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_sts_gen_all_templates
task:
- jmedbench_sts_gen
- jmedbench_sts_gen_minimal
- jmedbench_sts_gen_english_centric
- jmedbench_sts_gen_instructed
metadata:
  version: 3
