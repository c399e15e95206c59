# Generated from family.py by `make yaml`. Do not edit.
include: ../_f1_yaml
task: clinicbench_ddi
dataset_name: ddi
doc_to_text: 'In the sentence below two drugs are masked as @DRUG$. Which label describes
  what it says about that pair?

  DDI-mechanism: one drug changes how the other is absorbed, distributed or cleared

  DDI-effect: taking both has a stated effect, or one changes the other''s action

  DDI-advise: the sentence recommends something about taking both

  DDI-int: the two are said to interact, with no detail

  DDI-false: the sentence states no interaction between the two

  Reply with the label only.


  Sentence: {{ text }}

  Answer:'
