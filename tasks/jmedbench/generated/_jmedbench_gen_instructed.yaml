# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_gen_instructed
task:
- jmedbench_mcqa_gen_instructed
- jmedbench_ner_instructed
- jmedbench_mt_instructed
- jmedbench_dc_gen_instructed
- jmedbench_sts_gen_instructed
metadata:
  version: 3
