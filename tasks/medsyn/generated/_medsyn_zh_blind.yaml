# Generated from family.py by `make yaml`. Do not edit.
group: medsyn_zh_blind
task:
- medsyn_zh_ddx_blind
- medsyn_zh_fdx_blind
metadata:
  version: 3
