# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_gen_all_templates
task:
- jmedbench_gen
- jmedbench_gen_minimal
- jmedbench_gen_english_centric
- jmedbench_gen_instructed
metadata:
  version: 3
