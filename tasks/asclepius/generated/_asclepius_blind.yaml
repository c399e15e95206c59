# Generated from family.py by `make yaml`. Do not edit.
group: asclepius_blind
task:
- asclepius_mc_blind
- asclepius_yesno_blind
- asclepius_severity_blind
- asclepius_open_blind
- asclepius_report_blind
metadata:
  version: 3
aggregate_metric_list:
- metric: acc
  weight_by_size: true
- metric: acc_strict
  weight_by_size: true
- metric: undecided_rate
  weight_by_size: true
