# Generated from family.py by `make yaml`. Do not edit.
include: ../_rouge_yaml
task: clinicbench_hospitalization_summarization
dataset_name: hospitalization_summarization
doc_to_text: 'Summarize the hospital stay recorded below: why the patient was admitted,
  the main findings, the treatment and the outcome. Reply with the summary only.


  {{ text }}


  Summary:'
