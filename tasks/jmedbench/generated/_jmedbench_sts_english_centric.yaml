# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_sts_english_centric
task:
- jmedbench_jcsts_english_centric
metadata:
  version: 3
aggregate_metric_list:
- metric: pearson
  weight_by_size: false
group_alias: jmedbench_sts_english_centric (plain mean)
