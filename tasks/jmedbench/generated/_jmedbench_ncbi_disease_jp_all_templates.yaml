# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_ncbi_disease_jp_all_templates
task:
- jmedbench_ncbi_disease_jp
- jmedbench_ncbi_disease_jp_minimal
- jmedbench_ncbi_disease_jp_english_centric
- jmedbench_ncbi_disease_jp_instructed
metadata:
  version: 3
