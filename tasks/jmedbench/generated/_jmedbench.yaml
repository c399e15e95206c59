# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench
task:
- jmedbench_mcqa
- jmedbench_ner
- jmedbench_mt
- jmedbench_dc
- jmedbench_sts
metadata:
  version: 3
