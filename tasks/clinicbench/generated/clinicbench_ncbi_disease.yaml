# Generated from family.py by `make yaml`. Do not edit.
include: ../_list_yaml
task: clinicbench_ncbi_disease
dataset_name: ncbi_disease
doc_to_text: 'Tag the disease names in the sentence. Write each of its space-separated
  tokens on a line of its own, followed by a tab and a tag: B for the first token
  of a disease name, I for its other tokens, and O for any other token. Reply with
  those lines only.


  Sentence: {{ text }}

  Answer:'
