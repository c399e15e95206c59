# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_gen_minimal
task:
- jmedbench_mcqa_gen_minimal
- jmedbench_ner_minimal
- jmedbench_mt_minimal
- jmedbench_dc_gen_minimal
- jmedbench_sts_gen_minimal
metadata:
  version: 3
