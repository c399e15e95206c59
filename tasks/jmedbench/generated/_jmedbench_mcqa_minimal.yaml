# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_mcqa_minimal
task:
- jmedbench_igakuqa_sa_to_minimal
- jmedbench_jmmlu_medical_minimal
- jmedbench_medmcqa_jp_minimal
- jmedbench_usmleqa_jp_minimal
- jmedbench_medqa_jp_minimal
- jmedbench_mmlu_medical_jp_minimal
- jmedbench_pubmedqa_jp_minimal
metadata:
  version: 3
aggregate_metric_list:
- metric: acc
  weight_by_size: false
group_alias: jmedbench_mcqa_minimal (plain mean)
