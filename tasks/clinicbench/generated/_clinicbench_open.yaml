# Generated from family.py by `make yaml`. Do not edit.
group: clinicbench_open
task:
- clinicbench_medqa
- clinicbench_medmcqa
- clinicbench_mmlu_medicine
- clinicbench_pubmedqa
- clinicbench_treatment_recommendation
- clinicbench_iu_xray
- clinicbench_bc5_disease
- clinicbench_ncbi_disease
- clinicbench_ddi
- clinicbench_gad
- clinicbench_hoc
- clinicbench_pharmacology_qa
- clinicbench_drug_interaction
metadata:
  version: 3
