# Generated from family.py by `make yaml`. Do not edit.
group: clinicbench_reasoning
task:
- clinicbench_medqa
- clinicbench_medmcqa
- clinicbench_mmlu_medicine
- clinicbench_pubmedqa
- clinicbench_referral_qa
- clinicbench_treatment_recommendation
metadata:
  version: 3
