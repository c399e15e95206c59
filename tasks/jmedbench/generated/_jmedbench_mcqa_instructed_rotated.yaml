# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_mcqa_instructed_rotated
task:
- jmedbench_igakuqa_sa_to_instructed_rotated
- jmedbench_jmmlu_medical_instructed_rotated
- jmedbench_medmcqa_jp_instructed_rotated
- jmedbench_usmleqa_jp_instructed_rotated
- jmedbench_medqa_jp_instructed_rotated
- jmedbench_mmlu_medical_jp_instructed_rotated
metadata:
  version: 3
aggregate_metric_list:
- metric: acc
  weight_by_size: false
- metric: consistent_acc
  weight_by_size: false
