# Generated from family.py by `make yaml`. Do not edit.
group: jmedbench_jnlpba_jp_all_templates
task:
- jmedbench_jnlpba_jp
- jmedbench_jnlpba_jp_minimal
- jmedbench_jnlpba_jp_english_centric
- jmedbench_jnlpba_jp_instructed
metadata:
  version: 3
