# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_instructed
task:
- jmedbench_mcqa_instructed
- jmedbench_ner_instructed
- jmedbench_mt_instructed
- jmedbench_dc_instructed
- jmedbench_sts_instructed
metadata:
  version: 3
