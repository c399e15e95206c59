# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_sts
task:
- jmedbench_jcsts
metadata:
  version: 3
aggregate_metric_list:
- metric: pearson
  weight_by_size: false
group_alias: jmedbench_sts (plain mean)
