# Generated from family.py by `make yaml`. Do not edit.
group: medsyn_zh
task:
- medsyn_zh_ddx
- medsyn_zh_fdx
metadata:
  version: 3
