.PHONY: setup-saw saw saw-quick saw-install saw-mutants

SAW := $(BIN)/oilproof prove --prover saw --jobs $(JOBS)

setup-saw: setup
	$(call need,clang llvm)

saw: setup-saw ## Prove with SAW that the C equals the Cryptol; SETS=toy-uov picks some
	$(SAW) $(SETS)

saw-quick: setup-saw ## The same for a toy set and one real kernel, if SAW is installed
	@if $(BIN)/python -c 'from oilproof import tools; exit(not tools.find("saw"))'; then \
		$(SAW) --backend avx2 toy-uov && \
		$(SAW) --backend avx2 --kernel public_map uov-r2-Ip-classic; \
	else echo "SKIPPED: SAW's proofs of a toy set and one real kernel need saw on PATH"; fi

saw-install: $(VENV)/.core ## Download SAW's release into .tools, unless there is a saw on PATH
	$(BIN)/python -m oilproof.proofs.saw install

saw-mutants: setup-saw setup-tests ## See SAW reject wrong kernels
	$(BIN)/pytest --numprocesses $(JOBS) -m sweep tests/saw tests/circulant/test_saw.py
