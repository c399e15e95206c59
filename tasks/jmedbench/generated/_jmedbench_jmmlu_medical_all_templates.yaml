# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_jmmlu_medical_all_templates
task:
- jmedbench_jmmlu_medical
- jmedbench_jmmlu_medical_minimal
- jmedbench_jmmlu_medical_english_centric
- jmedbench_jmmlu_medical_instructed
metadata:
  version: 3
