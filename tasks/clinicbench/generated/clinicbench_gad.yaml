# Generated from family.py by `make yaml`. Do not edit.
include: ../_f1_and_acc_yaml
task: clinicbench_gad
task_alias: clinicbench_gad (medtasks' split)
dataset_name: gad
doc_to_text: 'In the sentence below a gene is masked as @GENE$ and a disease as @DISEASE$.
  Does the sentence report an association between the two? Reply with yes or no only.


  {{ text }}

  Answer:'
