# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_medqa_jp_all_templates
task:
- jmedbench_medqa_jp
- jmedbench_medqa_jp_minimal
- jmedbench_medqa_jp_english_centric
- jmedbench_medqa_jp_instructed
metadata:
  version: 3
