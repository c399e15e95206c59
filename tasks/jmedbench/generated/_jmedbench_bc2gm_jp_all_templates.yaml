# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_bc2gm_jp_all_templates
task:
- jmedbench_bc2gm_jp
- jmedbench_bc2gm_jp_minimal
- jmedbench_bc2gm_jp_english_centric
- jmedbench_bc2gm_jp_instructed
metadata:
  version: 3
