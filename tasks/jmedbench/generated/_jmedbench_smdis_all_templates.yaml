# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_smdis_all_templates
task:
- jmedbench_smdis
- jmedbench_smdis_minimal
- jmedbench_smdis_english_centric
- jmedbench_smdis_instructed
metadata:
  version: 3
