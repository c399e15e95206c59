# Generated from family.py by `make yaml`. Do not edit.
include: ../_list_yaml
task: clinicbench_treatment_recommendation
dataset_name: treatment_recommendation
doc_to_text: 'Name the drugs that are used to treat a patient with this disease and
  these symptoms.


  Disease: {{ text }}

  Symptoms: {{ symptoms | join('', '') }}


  Give drug names only, one per line.

  Answer:'
