# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_mmlu_medical_jp_all_templates
task:
- jmedbench_mmlu_medical_jp
- jmedbench_mmlu_medical_jp_minimal
- jmedbench_mmlu_medical_jp_english_centric
- jmedbench_mmlu_medical_jp_instructed
metadata:
  version: 3
