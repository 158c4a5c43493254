PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
KERNELS := $(wildcard edgepose/kernels/*.pyx edgepose/kernels/*.pxd)

.PHONY: install test demo clean

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml setup.py $(KERNELS)
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

# cython-lint looks for pycodestyle on the PATH.
test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(BIN):$$PATH" $(BIN)/cython-lint $(KERNELS)
	$(BIN)/pytest

# make demo [VIDEO=clip.mp4] [PHOTO=portrait.jpg]; the shell reads both from the environment, so any name will do.
demo: install
	@mkdir -p demo
ifdef VIDEO
	$(BIN)/edgepose-build "$${PHOTO:-$$VIDEO}" -o demo/me.epb --report demo/report.png
	$(BIN)/edgepose run demo/me.epb --source "$$VIDEO" --jsonl demo/poses.jsonl --overlay demo/overlay.mp4
else
	$(BIN)/python tools/synthetic.py demo
	$(BIN)/edgepose-build demo/portrait.jpg -o demo/me.epb --report demo/report.png
	$(BIN)/edgepose run demo/me.epb --source demo/synthetic.mp4 --focal 600 --jsonl demo/poses.jsonl --overlay demo/overlay.mp4
	@echo "This clip is synthetic, rendered from a public-domain portrait. For a real one: make demo VIDEO=clip.mp4"
endif
	@echo "Watch demo/overlay.mp4. The poses are in demo/poses.jsonl."

clean:
	rm -rf build dist demo *.egg-info edgepose/kernels/*.so $(VENV)/installed
