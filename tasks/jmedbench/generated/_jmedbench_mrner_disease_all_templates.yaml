# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_mrner_disease_all_templates
task:
- jmedbench_mrner_disease
- jmedbench_mrner_disease_minimal
- jmedbench_mrner_disease_english_centric
- jmedbench_mrner_disease_instructed
metadata:
  version: 3
