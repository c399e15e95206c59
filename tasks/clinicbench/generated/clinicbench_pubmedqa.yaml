# Generated from family.py by `make yaml`. Do not edit.
include: ../_acc_yaml
task: clinicbench_pubmedqa
dataset_name: pubmedqa
doc_to_text: 'Answer the research question from the abstract. Reply with yes, no or
  maybe only; maybe means that the abstract does not settle it.


  Abstract: {{ text }}

  Question: {{ question }}

  Answer:'
