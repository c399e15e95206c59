# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_bc5chem_jp_all_templates
task:
- jmedbench_bc5chem_jp
- jmedbench_bc5chem_jp_minimal
- jmedbench_bc5chem_jp_english_centric
- jmedbench_bc5chem_jp_instructed
metadata:
  version: 3
