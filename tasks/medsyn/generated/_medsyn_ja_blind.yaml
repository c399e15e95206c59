# Generated from family.py by `make yaml`. Do not edit.
group: medsyn_ja_blind
task:
- medsyn_ja_ddx_blind
- medsyn_ja_fdx_blind
metadata:
  version: 3
group_alias: medsyn_ja_blind [medtasks extension]
