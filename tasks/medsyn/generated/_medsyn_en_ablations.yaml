# Generated from family.py by `make yaml`. Do not edit.
group: medsyn_en_ablations
task:
- medsyn_en_ablation_full
- medsyn_en_ablation_no_text
- medsyn_en_ablation_random_text
- medsyn_en_ablation_no_images
- medsyn_en_ablation_expert_text
metadata:
  version: 3
