# Generated from family.py by `make yaml`. Do not edit.
group: medsyn_zh_ablations
task:
- medsyn_zh_ablation_full
- medsyn_zh_ablation_no_text
- medsyn_zh_ablation_random_text
- medsyn_zh_ablation_no_images
- medsyn_zh_ablation_expert_text
metadata:
  version: 3
