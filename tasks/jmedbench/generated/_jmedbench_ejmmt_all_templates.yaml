# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_ejmmt_all_templates
task:
- jmedbench_ejmmt
- jmedbench_ejmmt_minimal
- jmedbench_ejmmt_english_centric
- jmedbench_ejmmt_instructed
metadata:
  version: 3
