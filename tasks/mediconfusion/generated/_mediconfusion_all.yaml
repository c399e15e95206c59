# Generated from family.py by `make yaml`. Do not edit.
group: mediconfusion_all
task:
- mediconfusion_mc
- mediconfusion_gd
- mediconfusion_ps
- mediconfusion_ff
metadata:
  version: 3
