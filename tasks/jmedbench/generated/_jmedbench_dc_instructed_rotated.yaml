# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_dc_instructed_rotated
task:
- jmedbench_crade_instructed_rotated
- jmedbench_rrtnm_instructed_rotated
- jmedbench_smdis_instructed_rotated
metadata:
  version: 3
aggregate_metric_list:
- metric: acc
  weight_by_size: false
- metric: consistent_acc
  weight_by_size: false
