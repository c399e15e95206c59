include: vqa_rad_blind.yaml
task: vqa_rad
doc_to_image: images
