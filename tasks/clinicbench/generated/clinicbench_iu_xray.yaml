# Generated from family.py by `make yaml`. Do not edit.
include: ../_radiology_yaml
task: clinicbench_iu_xray
dataset_name: iu_xray
doc_to_text: 'Write the impression of a chest X-ray report from its findings, as briefly
  as a radiologist would. Reply with the impression only.


  Findings: {{ text }}

  Impression:'
