# Builds liboilproof. For a second build, choose CC, CFLAGS, BUILD and LIB.
# `make -q` exits 0 only if the library was built from the sources as they are now.

CFLAGS ?= -O2 -g1
BUILD ?= build
LIB ?= lib/liboilproof.so
PYTHON ?= python3
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
# The folder from which a relative PREFIX, LIBDIR or DESTDIR starts.
INSTALL_FROM := .

ifneq ($(words $(BUILD) $(LIB)),2)
$(error BUILD and LIB name make's own targets, so neither can be empty or hold a space)
endif

comma := ,
quote = '$(subst ','\'',$(1))'

SONAME := liboilproof.so.0
TIMER := $(dir $(LIB))liboilproof-timer.so

# The package is in ../src in a checkout, and two folders up in an installed wheel.
RUN_PYTHON := PYTHONPATH=../src:../.. $(call quote,$(PYTHON)) -B

BASE := -std=c11 -D_DEFAULT_SOURCE -Wall -Wextra -Werror -fPIC -fno-semantic-interposition \
	-I. -Iinclude -I$(BUILD) -MMD -MP
COMPILE = mkdir -p $(@D) && $(CC) $(BASE) $(CPPFLAGS) $(CFLAGS) $(BRANCHLESS) -c $< -o $@

PREDEFINED := $(shell $(CC) -dM -E - </dev/null)
# For any other CPU the library has only the back ends that need no feature, and there is no timer.
X86 := $(filter __x86_64__,$(PREDEFINED))

ifeq ($(filter __clang__,$(PREDEFINED)),)
# gcc cannot tell that the sizes are never zero, and would call each filled buffer uninitialised.
BASE += -Wno-maybe-uninitialized
else
# Clang sees that a mask is a choice, and these three passes then turn the choice into a branch where
# they expect that to be faster. Link-time optimisation would run them again, without these flags.
BRANCHLESS := $(if $(X86),-mllvm -x86-cmov-converter=false) -mllvm -disable-cgp-select2branch \
	-mllvm -unswitch-threshold=0 -fno-lto
endif

# All vector arithmetic is written out in the leaves, where the binary prover looks for it.
SCALAR := -fno-tree-vectorize -fno-tree-slp-vectorize

GENERATED := $(addprefix $(BUILD)/,limits.inc fields.inc sets.inc backends.inc oilproof_nist.h)
GENERATOR := generate.py backends.txt $(wildcard ../spec/parameters.toml ../parameters.toml \
	$(foreach name,parameters rows backends,../src/oilproof/$(name).py ../$(name).py))
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard schemes/*.c))

.DELETE_ON_ERROR:
.PHONY: all generated install clean
all: $(LIB) $(if $(X86),$(TIMER))
generated: $(GENERATED)

# $(call backend,NAME,FEATURES,BORROWED) builds a row of backends.txt.
define backend
ISA_$(1) := $(addprefix -m,$(2))
LEAVES_$(1) := $(wildcard $(1)/*.c) \
	$(filter-out $(patsubst $(1)/%,$(3)/%,$(wildcard $(1)/*.c)),$(wildcard $(3:=/*.c)))
OBJECTS += $$(patsubst %.c,$(BUILD)/$(1)/%.o,$$(wildcard kernels/*.c) $$(LEAVES_$(1)))
$(BUILD)/$(1)/kernels/%.o: kernels/%.c Makefile backends.txt | $(GENERATED)
	@$$(COMPILE) -DOP_BACKEND=$(1) $(SCALAR)
$(BUILD)/$(1)/%.o: %.c Makefile backends.txt | $(GENERATED)
	@$$(COMPILE) -DOP_BACKEND=$(1) $(SCALAR) $(addprefix -I,$(1) $(3)) $$(ISA_$(1))
endef
# generate.py refuses a table with any other line. `make -q` and `make clean` need no Python.
ROWS := $(shell tr '\r' '\n' <backends.txt | tr -d '\357\273\277' | cut -d '#' -f 1 | \
	awk 'NF == 4 && $$1 ~ /^[a-z][a-z0-9]*$$/ && !seen[$$1]++ { print $$1 ":" $$3 ":" $$4 }')
cell = $(filter-out -,$(subst $(comma), ,$(word $(1),$(subst :, ,$(row)))))
$(foreach row,$(ROWS),$(if $(or $(X86),$(if $(call cell,2),,needs no feature)),\
	$(eval $(call backend,$(call cell,1),$(call cell,2),$(call cell,3)))))

$(BUILD)/schemes/%.o: schemes/%.c Makefile | $(GENERATED)
	@$(COMPILE) $(SCALAR)

-include $(if $(X86),vaes/rules.mk) circulant/rules.mk

$(GENERATED) &: $(GENERATOR)
	@$(RUN_PYTHON) generate.py $(BUILD)

# Dates show neither a source that is gone nor one that an older file has replaced. So each build
# records its sources' digests, and a source that differs from the record counts as new.
RECORD := $(BUILD)/sources.txt
SOURCES := Makefile exports.map $(GENERATOR) \
	$(filter-out $(BUILD)/% build/% timer/%,$(wildcard */*.[ch] */rules.mk))
DIGESTS := $(shell sha256sum $(SOURCES) | tr -s ' ' :)
RECORDED := $(file <$(RECORD))
.PHONY: $(foreach new,$(filter-out $(RECORDED),$(DIGESTS)),$(word 2,$(subst :, ,$(new))))
ifneq ($(sort $(DIGESTS)),$(sort $(RECORDED)))
.PHONY: $(RECORD)
endif

$(RECORD): | $(OBJECTS)
	@printf '%s\n' $(DIGESTS) >$@

# A running program keeps the file that it loaded: the new one takes its name in one step.
$(LIB): $(OBJECTS) $(RECORD) exports.map
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),-Bsymbolic,-z,now,-z,relro \
		-Wl,--version-script=exports.map $(OBJECTS) -lcrypto -pthread -o $@.new
	@mv $@.new $@
	@echo "built $@"

$(TIMER): timer/timer.c
	@mkdir -p $(@D)
	@$(CC) -std=c11 -Wall -Wextra -Werror -O2 -fPIC -shared $< -o $@.new && mv $@.new $@

install: $(LIB)
	@sh install.sh $(foreach place,INSTALL_FROM PREFIX LIBDIR DESTDIR,$(call quote,$($(place)))) \
		$(LIB) $(SONAME) $(BUILD) "$$($(RUN_PYTHON) -c 'import oilproof; print(oilproof.__version__)')"

clean:
	rm -rf $(BUILD) $(LIB) $(TIMER)

-include $(OBJECTS:.o=.d)
