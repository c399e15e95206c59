# Generated from family.py by `make yaml`. Do not edit.
group: medsyn_ja_ablations
task:
- medsyn_ja_ablation_full
- medsyn_ja_ablation_no_text
- medsyn_ja_ablation_random_text
- medsyn_ja_ablation_no_images
- medsyn_ja_ablation_expert_text
metadata:
  version: 3
group_alias: medsyn_ja_ablations [medtasks extension]
