# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_ejmmt_ja_en_all_templates
task:
- jmedbench_ejmmt_ja_en
- jmedbench_ejmmt_ja_en_minimal
- jmedbench_ejmmt_ja_en_english_centric
- jmedbench_ejmmt_ja_en_instructed
metadata:
  version: 3
