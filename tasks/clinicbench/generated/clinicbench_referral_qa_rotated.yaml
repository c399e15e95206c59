# Generated from family.py by `make yaml`. Do not edit.
include:
- ../_acc_yaml
- _rotated_yaml
task: clinicbench_referral_qa_rotated
task_alias: clinicbench_referral_qa_rotated (medtasks' format)
dataset_name: referral_qa
doc_to_text: 'Read the referral letter, then answer the multiple-choice question about
  it. Reply with the letter of the correct option only.


  Letter:

  {{ text }}


  {{ question }}

  {% for option in options %}{{ ''ABCDE''[loop.index0] }}. {{ option }}

  {% endfor %}Answer:'
