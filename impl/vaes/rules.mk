# The keystream's part of ../Makefile.

OBJECTS += $(patsubst %,$(BUILD)/vaes/%.o,schedule keystream_256 keystream_512)

VAES_256 := -mavx2 -maes -mvaes
VAES_512 := $(VAES_256) -mavx512f -mavx512bw -mavx512vl

$(BUILD)/vaes/schedule.o: vaes/schedule.c Makefile vaes/rules.mk | $(GENERATED)
	@$(COMPILE) $(SCALAR) $(VAES_256)

$(BUILD)/vaes/keystream_256.o $(BUILD)/vaes/keystream_512.o: \
		$(BUILD)/vaes/keystream_%.o: vaes/keystream.c Makefile vaes/rules.mk | $(GENERATED)
	@$(COMPILE) $(SCALAR) $(VAES_$*) -DOP_BITS=$*
