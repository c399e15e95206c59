# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_mrner_medicine_all_templates
task:
- jmedbench_mrner_medicine
- jmedbench_mrner_medicine_minimal
- jmedbench_mrner_medicine_english_centric
- jmedbench_mrner_medicine_instructed
metadata:
  version: 3
