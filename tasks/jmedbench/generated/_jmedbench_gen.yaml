# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_gen
task:
- jmedbench_mcqa_gen
- jmedbench_ner
- jmedbench_mt
- jmedbench_dc_gen
- jmedbench_sts_gen
metadata:
  version: 3
