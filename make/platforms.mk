.PHONY: test-distros test-aarch64

# Each is a release of Debian, and who runs the commands there.
DISTROS ?= trixie:student trixie:root bookworm:root

test-distros: ## As root: run the README's two commands in clean Debian 13 and 12; takes DISTROS
	$(call need,mmdebstrap)
	@for each in $(DISTROS); do \
		tests/platforms/clean_root.sh $${each%:*} amd64 $${each#*:} 'make prove' 'make test' || exit; \
	done

test-aarch64: library ## As root: cross-compile for ARM, and run the known answers and commands under qemu
	$(call need,mmdebstrap qemu-user-static gcc-aarch64-linux-gnu)
	@JOBS=$(JOBS) tests/platforms/aarch64.sh
