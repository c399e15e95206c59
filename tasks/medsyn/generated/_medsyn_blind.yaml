# Generated from family.py by `make yaml`. Do not edit.
group: medsyn_blind
task:
- medsyn_en_blind
- medsyn_zh_blind
metadata:
  version: 3
