# Generated from family.py by `make yaml`. Do not edit.
group: medsyn_zh_ablations_blind
task:
- medsyn_zh_ablation_full_blind
- medsyn_zh_ablation_no_text_blind
- medsyn_zh_ablation_random_text_blind
- medsyn_zh_ablation_expert_text_blind
metadata:
  version: 3
