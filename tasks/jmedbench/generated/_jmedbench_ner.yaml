# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_ner
task:
- jmedbench_mrner_disease
- jmedbench_mrner_medicine
- jmedbench_nrner
- jmedbench_bc2gm_jp
- jmedbench_bc5chem_jp
- jmedbench_bc5disease_jp
- jmedbench_jnlpba_jp
- jmedbench_ncbi_disease_jp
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
group_alias: jmedbench_ner (plain mean)
