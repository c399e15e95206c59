# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_jcsts_all_templates
task:
- jmedbench_jcsts
- jmedbench_jcsts_minimal
- jmedbench_jcsts_english_centric
- jmedbench_jcsts_instructed
metadata:
  version: 3
