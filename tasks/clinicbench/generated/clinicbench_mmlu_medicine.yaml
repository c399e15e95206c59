# Generated from family.py by `make yaml`. Do not edit.
include: ../_acc_yaml
task: clinicbench_mmlu_medicine
dataset_name: mmlu_medicine
doc_to_text: 'Answer this multiple-choice medical question. Reply with the letter
  of the correct option only.


  {{ question }}

  {% for option in options %}{{ ''ABCDE''[loop.index0] }}. {{ option }}

  {% endfor %}Answer:'
