# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_dc_all_templates
task:
- jmedbench_dc
- jmedbench_dc_minimal
- jmedbench_dc_english_centric
- jmedbench_dc_instructed
metadata:
  version: 3
