class: !function medtasks.harness.build.Task
task: vqa_rad_blind
dataset_path: vqa_rad
dataset_name: test
doc_to_text: "{{ question }}"
generation_kwargs: { until: [], max_gen_toks: 256, do_sample: false, temperature: 0 }
metric_list:
  - { metric: acc, aggregation: mean, higher_is_better: true }
  - { metric: undecided_rate, aggregation: mean, higher_is_better: false }
  - { metric: invalid_rate, aggregation: mean, higher_is_better: false }
  - { metric: refusal_rate, aggregation: mean, higher_is_better: false }
metadata: { version: 1 }
