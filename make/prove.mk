.PHONY: prove prove-link prove-sets prove-all prove-window prove-sweep prove-mutants proof-times

# One real set for each family.
PROVE_SETS ?= uov-r2-Ip-classic rainbow-I-classic mqsign-lr-1 circulant-80

prove: setup ## Prove one real set of each family, from its Cryptol to the machine code
	@$(MAKE) --no-print-directory -j2 prove-link prove-sets

# The proof of Rainbow's key generation rests on this link. Alone, it would leave a core idle.
prove-link:
	$(BIN)/oilproof prove --prover model rainbow-I-classic --kernel derive_layers

prove-sets:
	$(BIN)/oilproof prove --jobs $(JOBS) $(PROVE_SETS)

prove-all: setup ## Prove the operations, the kernels and the links of every set
	$(BIN)/oilproof prove --prover binary --prover model --jobs $(JOBS)

proof-times: setup ## The same, and rewrite the table of times in docs/proving.md
	$(BIN)/python -m oilproof.proofs times docs/proving.md --jobs $(JOBS)

# The search ends 8 rows below the diagonal, so one step in 2^64 wrongly finds no pivot.
WINDOW := build/window
prove-window: setup ## Build a bug that passes every known answer, and see the prover refute it
	@rm -rf $(WINDOW) && mkdir -p build && cp -a impl $(WINDOW)
	sed -i 's/i - top, end - top/i - top, op_least(end, i + 8) - top/' $(WINDOW)/kernels/eliminate.c
	@$(MAKE) -s -C $(WINDOW) $(IMPL_SETTINGS)
	$(BIN)/oilproof kat uov-r2-Ip-classic | sha256sum
	$(BIN)/oilproof kat uov-r2-Ip-classic --library $(WINDOW)/lib/liboilproof.so | sha256sum
	$(BIN)/oilproof prove --jobs $(JOBS) uov-r2-Ip-classic --library $(WINDOW)/lib/liboilproof.so; test $$? = 1

prove-sweep: setup-tests ## Show the provers many more mutants and compilers' builds
	$(BIN)/pytest --numprocesses $(JOBS) -m sweep tests/binary tests/model tests/foreign

prove-mutants: setup-tests ## Change each vector instruction of a LIBRARY; takes SET and CONTRACTS
	MUTANTS_SET=$(call quote,$(SET)) MUTANTS_CONTRACTS=$(call quote,$(CONTRACTS)) \
		MUTANTS_LIBRARY=$(call quote,$(LIBRARY)) \
		$(BIN)/pytest --numprocesses $(JOBS) -m sweep -rP tests/foreign/test_mutants.py
