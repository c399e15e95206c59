# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_dc_rotated
task:
- jmedbench_crade_rotated
- jmedbench_rrtnm_rotated
- jmedbench_smdis_rotated
metadata:
  version: 3
aggregate_metric_list:
- metric: acc
  weight_by_size: false
- metric: consistent_acc
  weight_by_size: false
