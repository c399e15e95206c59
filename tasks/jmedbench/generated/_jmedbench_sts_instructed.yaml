# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_sts_instructed
task:
- jmedbench_jcsts_instructed
metadata:
  version: 3
aggregate_metric_list:
- metric: pearson
  weight_by_size: false
group_alias: jmedbench_sts_instructed (plain mean)
