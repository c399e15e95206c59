# Generated from family.py by `make yaml`. Do not edit.
group: medsyn_medthinkvqa
task:
- medsyn_medthinkvqa_ddx
- medsyn_medthinkvqa_fdx
metadata:
  version: 3
