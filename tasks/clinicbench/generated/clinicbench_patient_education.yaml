# Generated from family.py by `make yaml`. Do not edit.
include: ../_rouge_yaml
task: clinicbench_patient_education
dataset_name: patient_education
doc_to_text: 'From the hospital record below, write discharge instructions addressed
  to the patient, in plain language. Reply with the instructions only.


  {{ text }}


  Instructions:'
