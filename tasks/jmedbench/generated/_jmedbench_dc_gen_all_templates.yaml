# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_dc_gen_all_templates
task:
- jmedbench_dc_gen
- jmedbench_dc_gen_minimal
- jmedbench_dc_gen_english_centric
- jmedbench_dc_gen_instructed
metadata:
  version: 3
