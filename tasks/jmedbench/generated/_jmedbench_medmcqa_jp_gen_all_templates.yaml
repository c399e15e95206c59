# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_medmcqa_jp_gen_all_templates
task:
- jmedbench_medmcqa_jp_gen
- jmedbench_medmcqa_jp_gen_minimal
- jmedbench_medmcqa_jp_gen_english_centric
- jmedbench_medmcqa_jp_gen_instructed
metadata:
  version: 3
