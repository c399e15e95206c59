# Generated from family.py by `make yaml`. Do not edit.
group: medsyn_medthinkvqa_blind
task:
- medsyn_medthinkvqa_ddx_blind
- medsyn_medthinkvqa_fdx_blind
metadata:
  version: 3
