# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_usmleqa_jp_all_templates
task:
- jmedbench_usmleqa_jp
- jmedbench_usmleqa_jp_minimal
- jmedbench_usmleqa_jp_english_centric
- jmedbench_usmleqa_jp_instructed
metadata:
  version: 3
