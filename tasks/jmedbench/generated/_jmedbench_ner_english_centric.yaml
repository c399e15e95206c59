# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_ner_english_centric
task:
- jmedbench_mrner_disease_english_centric
- jmedbench_mrner_medicine_english_centric
- jmedbench_nrner_english_centric
- jmedbench_bc2gm_jp_english_centric
- jmedbench_bc5chem_jp_english_centric
- jmedbench_bc5disease_jp_english_centric
- jmedbench_jnlpba_jp_english_centric
- jmedbench_ncbi_disease_jp_english_centric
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
group_alias: jmedbench_ner_english_centric (plain mean)
