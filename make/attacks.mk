.PHONY: attacks-sweep attacks-tables attacks-plot upstream-sage

UPSTREAM := .tools/upstream-sage

attacks-sweep: setup-sage ## Run every attack, audit and claim at levels I, III and V
	$(BIN)/pytest -m sweep tests/attacks

attacks-tables: setup-sage ## Run the attacks and the audit, and write the tables of their two pages
	$(BIN)/python -m oilproof.attacks.page docs/attacks.md
	$(BIN)/python -m oilproof.attacks.weak_page docs/weak-vinegar.md

attacks-plot: setup-sage ## Draw docs/success.svg again
	$(BIN)/oilproof theorems circulant-invertible --plot docs/success.svg

# The checkout goes on PYTHONPATH: installing its `sage` extra would bring a second Sage.
$(UPSTREAM)/.ready:
	@command -v micromamba >/dev/null || { echo "This needs micromamba on PATH" >&2; exit 2; }
	test -x $(UPSTREAM)/bin/sage || micromamba create -q -y -p $(call here,$(UPSTREAM)) -c conda-forge sage
	$(UPSTREAM)/bin/python -m pip --quiet install \
		$(shell grep -E '^(cffi|cryptography|cryptographic-estimators|hypothesis|pytest|typer)==' requirements.txt)
	@touch $@

upstream-sage: library $(UPSTREAM)/.ready ## Test the specification and attacks under conda-forge's SageMath (5 GB)
	PYTHONPATH=$(call here,src) micromamba run -p $(call here,$(UPSTREAM)) python -c \
		'import sage.all, sage.version; print(sage.version.banner)'
	PYTHONPATH=$(call here,src) micromamba run -p $(call here,$(UPSTREAM)) python -m pytest \
		tests/spec tests/attacks
