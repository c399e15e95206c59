PYTHON ?= python3
BIN := .venv/bin
DEMO_MODEL := build/SmolVLM-256M-Instruct

.PHONY: bench demo test lint wheel yaml

demo: .venv/.ready $(DEMO_MODEL)/.ready
	rm -rf results/demo
	$(BIN)/medtasks run --tasks asclepius,jmedbench_ner --data-dir sample \
		--model hf-multimodal --model_args pretrained=$(DEMO_MODEL),dtype=float32 \
		--apply_chat_template --device cpu --batch_size 2 --gen_kwargs max_gen_toks=48 \
		--output_path results/demo
	@$(BIN)/medtasks report results/demo --data-dir sample -o results/demo.html >/dev/null
	@echo "Open results/demo.html in a browser."

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# For some of them only: make bench ONLY="mcqa start"
bench: .venv/.ready $(DEMO_MODEL)/.ready
	$(BIN)/python -m scripts.bench $(ONLY)

wheel:
	.ci/wheel

yaml: .venv/.ready
	$(BIN)/python scripts/generate_yaml.py

.venv/.ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[hf,dev]'
	touch $@

$(DEMO_MODEL)/.ready: scripts/demo_model.py | .venv/.ready
	$(BIN)/python scripts/demo_model.py $(DEMO_MODEL)
	touch $@
