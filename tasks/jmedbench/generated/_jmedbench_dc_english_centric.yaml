# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_dc_english_centric
task:
- jmedbench_crade_english_centric
- jmedbench_rrtnm_english_centric
- jmedbench_smdis_english_centric
metadata:
  version: 3
aggregate_metric_list:
- metric: acc
  weight_by_size: false
group_alias: jmedbench_dc_english_centric (plain mean)
