# Generated from family.py by `make yaml`. Do not edit.
include: ../_list_yaml
task: clinicbench_hoc
dataset_name: hoc
doc_to_text: 'Which of these hallmarks of cancer does the abstract give evidence of?

  1. sustaining proliferative signaling (PS)

  2. evading growth suppressors (GS)

  3. resisting cell death (CD)

  4. enabling replicative immortality (RI)

  5. inducing angiogenesis (A)

  6. activating invasion and metastasis (IM)

  7. genomic instability and mutation (GI)

  8. tumor promoting inflammation (TPI)

  9. cellular energetics (CE)

  10. avoiding immune destruction (ID)

  Reply with the name of each one that applies, one per line, and nothing else.


  Abstract: {{ text }}

  Answer:'
