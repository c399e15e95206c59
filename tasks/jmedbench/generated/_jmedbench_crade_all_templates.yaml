# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_crade_all_templates
task:
- jmedbench_crade
- jmedbench_crade_minimal
- jmedbench_crade_english_centric
- jmedbench_crade_instructed
metadata:
  version: 3
