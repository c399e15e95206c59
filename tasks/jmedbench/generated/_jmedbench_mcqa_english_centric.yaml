# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_mcqa_english_centric
task:
- jmedbench_igakuqa_sa_to_english_centric
- jmedbench_jmmlu_medical_english_centric
- jmedbench_medmcqa_jp_english_centric
- jmedbench_usmleqa_jp_english_centric
- jmedbench_medqa_jp_english_centric
- jmedbench_mmlu_medical_jp_english_centric
- jmedbench_pubmedqa_jp_english_centric
metadata:
  version: 3
aggregate_metric_list:
- metric: acc
  weight_by_size: false
group_alias: jmedbench_mcqa_english_centric (plain mean)
