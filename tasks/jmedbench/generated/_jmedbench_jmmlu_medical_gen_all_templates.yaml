# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_jmmlu_medical_gen_all_templates
task:
- jmedbench_jmmlu_medical_gen
- jmedbench_jmmlu_medical_gen_minimal
- jmedbench_jmmlu_medical_gen_english_centric
- jmedbench_jmmlu_medical_gen_instructed
metadata:
  version: 3
