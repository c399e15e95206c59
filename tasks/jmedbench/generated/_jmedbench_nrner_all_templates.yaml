# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_nrner_all_templates
task:
- jmedbench_nrner
- jmedbench_nrner_minimal
- jmedbench_nrner_english_centric
- jmedbench_nrner_instructed
metadata:
  version: 3
