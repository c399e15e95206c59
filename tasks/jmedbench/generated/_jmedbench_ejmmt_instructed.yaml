# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_ejmmt_instructed
task:
- jmedbench_ejmmt_en_ja_instructed
- jmedbench_ejmmt_ja_en_instructed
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
group_alias: jmedbench_ejmmt_instructed (plain mean)
