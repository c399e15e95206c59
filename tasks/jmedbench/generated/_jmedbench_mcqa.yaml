# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_mcqa
task:
- jmedbench_igakuqa_sa_to
- jmedbench_jmmlu_medical
- jmedbench_medmcqa_jp
- jmedbench_usmleqa_jp
- jmedbench_medqa_jp
- jmedbench_mmlu_medical_jp
- jmedbench_pubmedqa_jp
metadata:
  version: 3
aggregate_metric_list:
- metric: acc
  weight_by_size: false
group_alias: jmedbench_mcqa (plain mean)
