# Generated from family.py by `make yaml`. Do not edit.
group: clinicbench_suite
task:
- clinicbench_reasoning
- clinicbench_generation
- clinicbench_understanding
metadata:
  version: 3
