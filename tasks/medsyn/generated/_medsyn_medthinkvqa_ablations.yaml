# Generated from family.py by `make yaml`. Do not edit.
group: medsyn_medthinkvqa_ablations
task:
- medsyn_medthinkvqa_ablation_full
- medsyn_medthinkvqa_ablation_no_text
- medsyn_medthinkvqa_ablation_random_text
- medsyn_medthinkvqa_ablation_no_images
- medsyn_medthinkvqa_ablation_expert_text
metadata:
  version: 3
