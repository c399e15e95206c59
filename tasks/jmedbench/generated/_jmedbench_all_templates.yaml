# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_all_templates
task:
- jmedbench
- jmedbench_minimal
- jmedbench_english_centric
- jmedbench_instructed
metadata:
  version: 3
