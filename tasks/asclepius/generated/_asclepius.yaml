# Generated from family.py by `make yaml`. Do not edit.
group: asclepius
task:
- asclepius_mc
- asclepius_yesno
- asclepius_severity
- asclepius_open
- asclepius_report
metadata:
  version: 3
aggregate_metric_list:
- metric: acc
  weight_by_size: true
- metric: acc_strict
  weight_by_size: true
- metric: undecided_rate
  weight_by_size: true
