# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_crade_gen_all_templates
task:
- jmedbench_crade_gen
- jmedbench_crade_gen_minimal
- jmedbench_crade_gen_english_centric
- jmedbench_crade_gen_instructed
metadata:
  version: 3
