# Generated from family.py by `make yaml`. Do not edit.
include: ../_f1_yaml
task: clinicbench_bc5_disease
dataset_name: bc5_disease
doc_to_text: 'List the diseases that the sentence mentions, in its own words. Reply
  with one line: the sentence''s number, a vertical bar, then the diseases separated
  by commas, as in "{{ id }} | first disease, second disease". If there are none,
  write "{{ id }} | none".


  Sentence {{ id }}: {{ text }}

  Answer:'
