# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_dc_minimal
task:
- jmedbench_crade_minimal
- jmedbench_rrtnm_minimal
- jmedbench_smdis_minimal
metadata:
  version: 3
aggregate_metric_list:
- metric: acc
  weight_by_size: false
group_alias: jmedbench_dc_minimal (plain mean)
