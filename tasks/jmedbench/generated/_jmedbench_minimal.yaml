# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_minimal
task:
- jmedbench_mcqa_minimal
- jmedbench_ner_minimal
- jmedbench_mt_minimal
- jmedbench_dc_minimal
- jmedbench_sts_minimal
metadata:
  version: 3
