# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_rrtnm_all_templates
task:
- jmedbench_rrtnm
- jmedbench_rrtnm_minimal
- jmedbench_rrtnm_english_centric
- jmedbench_rrtnm_instructed
metadata:
  version: 3
