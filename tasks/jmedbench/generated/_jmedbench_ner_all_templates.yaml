# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_ner_all_templates
task:
- jmedbench_ner
- jmedbench_ner_minimal
- jmedbench_ner_english_centric
- jmedbench_ner_instructed
metadata:
  version: 3
