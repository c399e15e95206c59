# Generated from family.py by `make yaml`. Do not edit.
include: ../_acc_yaml
task: clinicbench_medmcqa
task_alias: clinicbench_medmcqa (medtasks' split)
dataset_name: medmcqa
doc_to_text: 'Answer this multiple-choice medical question. Reply with the letter
  of the correct option only.


  {{ question }}

  {% for option in options %}{{ ''ABCDE''[loop.index0] }}. {{ option }}

  {% endfor %}Answer:'
