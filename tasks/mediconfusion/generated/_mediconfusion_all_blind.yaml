# Generated from family.py by `make yaml`. Do not edit.
group: mediconfusion_all_blind
task:
- mediconfusion_mc_blind
- mediconfusion_gd_blind
- mediconfusion_ps_blind
- mediconfusion_ff_blind
metadata:
  version: 3
