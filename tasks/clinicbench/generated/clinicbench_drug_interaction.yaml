# Generated from family.py by `make yaml`. Do not edit.
include: ../_acc_yaml
task: clinicbench_drug_interaction
dataset_name: drug_interaction
doc_to_text: 'Answer this question about a drug interaction. Reply with yes or no
  only.


  {{ question }}

  Answer:'
