# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_gen_english_centric
task:
- jmedbench_mcqa_gen_english_centric
- jmedbench_ner_english_centric
- jmedbench_mt_english_centric
- jmedbench_dc_gen_english_centric
- jmedbench_sts_gen_english_centric
metadata:
  version: 3
