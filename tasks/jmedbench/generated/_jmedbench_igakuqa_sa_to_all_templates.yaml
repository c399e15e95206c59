# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_igakuqa_sa_to_all_templates
task:
- jmedbench_igakuqa_sa_to
- jmedbench_igakuqa_sa_to_minimal
- jmedbench_igakuqa_sa_to_english_centric
- jmedbench_igakuqa_sa_to_instructed
metadata:
  version: 3
