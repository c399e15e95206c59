# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_mt_english_centric
task:
- jmedbench_ejmmt_en_ja_english_centric
- jmedbench_ejmmt_ja_en_english_centric
metadata:
  version: 3
aggregate_metric_list:
- metric: bleu
  weight_by_size: false
- metric: bleu_authors
  weight_by_size: false
- metric: chrf
  weight_by_size: false
- metric: refusal_rate
  weight_by_size: false
group_alias: jmedbench_mt_english_centric (plain mean)
