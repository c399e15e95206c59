# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_mcqa_gen
task:
- jmedbench_igakuqa_sa_to_gen
- jmedbench_jmmlu_medical_gen
- jmedbench_medmcqa_jp_gen
- jmedbench_usmleqa_jp_gen
- jmedbench_medqa_jp_gen
- jmedbench_mmlu_medical_jp_gen
- jmedbench_pubmedqa_jp_gen
metadata:
  version: 3
aggregate_metric_list:
- metric: acc
  weight_by_size: false
- metric: invalid_rate
  weight_by_size: false
- metric: refusal_rate
  weight_by_size: false
group_alias: jmedbench_mcqa_gen (plain mean)
