# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_dc_gen
task:
- jmedbench_crade_gen
- jmedbench_rrtnm_gen
- jmedbench_smdis_gen
metadata:
  version: 3
aggregate_metric_list:
- metric: acc
  weight_by_size: false
- metric: invalid_rate
  weight_by_size: false
- metric: refusal_rate
  weight_by_size: false
group_alias: jmedbench_dc_gen (plain mean)
