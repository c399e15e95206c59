# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_rrtnm_gen_all_templates
task:
- jmedbench_rrtnm_gen
- jmedbench_rrtnm_gen_minimal
- jmedbench_rrtnm_gen_english_centric
- jmedbench_rrtnm_gen_instructed
metadata:
  version: 3
