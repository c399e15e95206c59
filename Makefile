PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --constraint constraints.txt --editable
DEMO_MODEL := build/SmolVLM-256M-Instruct

.PHONY: bench demo test lint wheel yaml

demo: .venv/.demo $(DEMO_MODEL)/.ready
	@echo "Running the headline tasks on the sample, on the CPU. This takes a few minutes."
	@rm -rf results/demo
	$(BIN)/medtasks run --tasks asclepius,jmedbench_ner --data-dir sample \
		--model hf-multimodal --model_args pretrained=$(DEMO_MODEL),dtype=float32 \
		--apply_chat_template --device cpu --batch_size 2 --gen_kwargs max_gen_toks=48 \
		--output_path results/demo
	@$(BIN)/medtasks report results/demo --data-dir sample -o results/demo.html >/dev/null
	@echo "Open results/demo.html in a browser."

test: lint
	OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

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

.venv/.demo: pyproject.toml constraints.txt
	@echo "Installing medtasks, torch and transformers into .venv. This takes a few minutes, once."
	$(PYTHON) -m venv .venv
	$(INSTALL) '.[hf]'
	@touch $@

.venv/.ready: pyproject.toml constraints.txt
	@echo "Installing medtasks and the development tools into .venv."
	$(PYTHON) -m venv .venv
	$(INSTALL) '.[hf,dev]' --quiet
	@touch .venv/.demo $@

$(DEMO_MODEL)/.ready: scripts/demo_model.py | .venv/.demo
	@echo "Downloading the demo's model, 0.5 GB, into $(DEMO_MODEL)."
	@$(BIN)/python scripts/demo_model.py $(DEMO_MODEL)
	@touch $@
