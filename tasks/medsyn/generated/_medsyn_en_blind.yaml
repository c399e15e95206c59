# Generated from family.py by `make yaml`. Do not edit.
group: medsyn_en_blind
task:
- medsyn_en_ddx_blind
- medsyn_en_fdx_blind
metadata:
  version: 3
