# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_jcsts_gen_all_templates
task:
- jmedbench_jcsts_gen
- jmedbench_jcsts_gen_minimal
- jmedbench_jcsts_gen_english_centric
- jmedbench_jcsts_gen_instructed
metadata:
  version: 3
