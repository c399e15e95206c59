# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_mt_all_templates
task:
- jmedbench_mt
- jmedbench_mt_minimal
- jmedbench_mt_english_centric
- jmedbench_mt_instructed
metadata:
  version: 3
