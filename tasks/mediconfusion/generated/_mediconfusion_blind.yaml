# Generated from family.py by `make yaml`. Do not edit.
group: mediconfusion_blind
task:
- mediconfusion_mc_blind
metadata:
  version: 3
aggregate_metric_list:
- metric: set_acc
  weight_by_size: false
- metric: acc
  weight_by_size: false
- metric: confusion
  weight_by_size: false
- metric: invalid_rate
  weight_by_size: false
- metric: set_acc_authors
  weight_by_size: false
- metric: acc_authors
  weight_by_size: false
- metric: confusion_authors
  weight_by_size: false
- metric: invalid_rate_authors
  weight_by_size: false
- metric: refusal_rate
  weight_by_size: false
