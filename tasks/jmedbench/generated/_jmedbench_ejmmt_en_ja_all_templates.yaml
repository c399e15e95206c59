# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_ejmmt_en_ja_all_templates
task:
- jmedbench_ejmmt_en_ja
- jmedbench_ejmmt_en_ja_minimal
- jmedbench_ejmmt_en_ja_english_centric
- jmedbench_ejmmt_en_ja_instructed
metadata:
  version: 3
