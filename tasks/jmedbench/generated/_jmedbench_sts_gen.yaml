# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_sts_gen
task:
- jmedbench_jcsts_gen
metadata:
  version: 3
aggregate_metric_list:
- metric: pearson
  weight_by_size: false
- metric: invalid_rate
  weight_by_size: false
- metric: refusal_rate
  weight_by_size: false
group_alias: jmedbench_sts_gen (plain mean)
