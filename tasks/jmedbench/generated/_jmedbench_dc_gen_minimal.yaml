# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_dc_gen_minimal
task:
- jmedbench_crade_gen_minimal
- jmedbench_rrtnm_gen_minimal
- jmedbench_smdis_gen_minimal
metadata:
  version: 3
aggregate_metric_list:
- metric: acc
  weight_by_size: false
- metric: invalid_rate
  weight_by_size: false
- metric: refusal_rate
  weight_by_size: false
group_alias: jmedbench_dc_gen_minimal (plain mean)
