# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_smdis_gen_all_templates
task:
- jmedbench_smdis_gen
- jmedbench_smdis_gen_minimal
- jmedbench_smdis_gen_english_centric
- jmedbench_smdis_gen_instructed
metadata:
  version: 3
