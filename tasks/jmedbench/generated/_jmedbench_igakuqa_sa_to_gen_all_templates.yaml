# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_igakuqa_sa_to_gen_all_templates
task:
- jmedbench_igakuqa_sa_to_gen
- jmedbench_igakuqa_sa_to_gen_minimal
- jmedbench_igakuqa_sa_to_gen_english_centric
- jmedbench_igakuqa_sa_to_gen_instructed
metadata:
  version: 3
