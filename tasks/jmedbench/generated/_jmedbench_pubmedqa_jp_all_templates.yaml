# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_pubmedqa_jp_all_templates
task:
- jmedbench_pubmedqa_jp
- jmedbench_pubmedqa_jp_minimal
- jmedbench_pubmedqa_jp_english_centric
- jmedbench_pubmedqa_jp_instructed
metadata:
  version: 3
