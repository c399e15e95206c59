# Generated from family.py by `make yaml`. Do not edit.
group: mediconfusion_rotated
task:
- mediconfusion_mc_rotated
metadata:
  version: 3
aggregate_metric_list:
- metric: acc
  weight_by_size: false
- metric: consistent_acc
  weight_by_size: false
