# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_medmcqa_jp_all_templates
task:
- jmedbench_medmcqa_jp
- jmedbench_medmcqa_jp_minimal
- jmedbench_medmcqa_jp_english_centric
- jmedbench_medmcqa_jp_instructed
metadata:
  version: 3
