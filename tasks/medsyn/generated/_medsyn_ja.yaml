# Generated from family.py by `make yaml`. Do not edit.
group: medsyn_ja
task:
- medsyn_ja_ddx
- medsyn_ja_fdx
metadata:
  version: 3
group_alias: medsyn_ja [medtasks extension]
