# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_dc
task:
- jmedbench_crade
- jmedbench_rrtnm
- jmedbench_smdis
metadata:
  version: 3
aggregate_metric_list:
- metric: acc
  weight_by_size: false
group_alias: jmedbench_dc (plain mean)
