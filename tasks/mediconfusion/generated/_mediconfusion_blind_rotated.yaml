# Generated from family.py by `make yaml`. Do not edit.
group: mediconfusion_blind_rotated
task:
- mediconfusion_mc_blind_rotated
metadata:
  version: 3
aggregate_metric_list:
- metric: acc
  weight_by_size: false
- metric: consistent_acc
  weight_by_size: false
