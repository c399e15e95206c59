# Generated from family.py by `make yaml`. Do not edit.
group: medsyn_en
task:
- medsyn_en_ddx
- medsyn_en_fdx
metadata:
  version: 3
