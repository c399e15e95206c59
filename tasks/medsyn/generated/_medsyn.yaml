# Generated from family.py by `make yaml`. Do not edit.
group: medsyn
task:
- medsyn_en
- medsyn_zh
metadata:
  version: 3
