# Generated from family.py by `make yaml`. Do not edit.
group: clinicbench_generation
task:
- clinicbench_mimic_cxr
- clinicbench_iu_xray
- clinicbench_hospitalization_summarization
- clinicbench_patient_education
metadata:
  version: 3
aggregate_metric_list:
- metric: rougeL
  weight_by_size: false
- metric: rougeL_authors
  weight_by_size: false
