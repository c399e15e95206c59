# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_sts_all_templates
task:
- jmedbench_sts
- jmedbench_sts_minimal
- jmedbench_sts_english_centric
- jmedbench_sts_instructed
metadata:
  version: 3
