# Generated from family.py by `make yaml`. Do not edit.
group: medsyn_ja_ablations_blind
task:
- medsyn_ja_ablation_full_blind
- medsyn_ja_ablation_no_text_blind
- medsyn_ja_ablation_random_text_blind
- medsyn_ja_ablation_expert_text_blind
metadata:
  version: 3
group_alias: medsyn_ja_ablations_blind [medtasks extension]
