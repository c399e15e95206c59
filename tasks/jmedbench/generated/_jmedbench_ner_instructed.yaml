# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_ner_instructed
task:
- jmedbench_mrner_disease_instructed
- jmedbench_mrner_medicine_instructed
- jmedbench_nrner_instructed
- jmedbench_bc2gm_jp_instructed
- jmedbench_bc5chem_jp_instructed
- jmedbench_bc5disease_jp_instructed
- jmedbench_jnlpba_jp_instructed
- jmedbench_ncbi_disease_jp_instructed
metadata:
  version: 3
aggregate_metric_list:
- metric: f1
  weight_by_size: false
- metric: precision
  weight_by_size: false
- metric: recall
  weight_by_size: false
- metric: f1_authors
  weight_by_size: false
- metric: refusal_rate
  weight_by_size: false
group_alias: jmedbench_ner_instructed (plain mean)
