# Circulant UOV's part of ../Makefile. format.h says which kernels each back end runs.

OBJECTS += $(patsubst %,$(BUILD)/circulant/%.o,encoding keys format contest)

GF31_SHARED := sign derive table
OBJECTS += $(patsubst %,$(BUILD)/circulant/portable/%.o,portable $(GF31_SHARED))
OBJECTS += $(if $(X86),$(patsubst %,$(BUILD)/circulant/avx2/%.o,avx2 $(GF31_SHARED)))

GF31_FLAGS = $(SCALAR)
$(BUILD)/circulant/portable/portable.o: GF31_FLAGS = -ftree-vectorize
$(BUILD)/circulant/avx2/avx2.o: GF31_FLAGS = $(SCALAR) $(ISA_avx2)

$(BUILD)/circulant/portable/%.o: circulant/%.c Makefile circulant/rules.mk | $(GENERATED)
	@$(COMPILE) -DOP_BACKEND=portable $(GF31_FLAGS)

$(BUILD)/circulant/avx2/%.o: circulant/%.c Makefile circulant/rules.mk | $(GENERATED)
	@$(COMPILE) -DOP_BACKEND=avx2 $(GF31_FLAGS)

$(BUILD)/circulant/%.o: circulant/%.c Makefile circulant/rules.mk | $(GENERATED)
	@$(COMPILE) $(SCALAR)
