# Generated from family.py by `make yaml`. Do not edit.
group: clinicbench_understanding
task:
- clinicbench_bc5_disease
- clinicbench_ncbi_disease
- clinicbench_ddi
- clinicbench_gad
- clinicbench_hoc
- clinicbench_pharmacology_qa
- clinicbench_drug_interaction
metadata:
  version: 3
