# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_dc_instructed
task:
- jmedbench_crade_instructed
- jmedbench_rrtnm_instructed
- jmedbench_smdis_instructed
metadata:
  version: 3
aggregate_metric_list:
- metric: acc
  weight_by_size: false
group_alias: jmedbench_dc_instructed (plain mean)
