# Fuzz targets: see fuzz.h. `make fuzz TARGET=reader FUZZ_SECONDS=600` needs clang.

FUZZERS := $(sort $(wildcard tests/fuzz/*_fuzz.c))
SHORT_RUNS = $(patsubst %.c,$(BUILD)/%,$(filter tests/$(ONLY)%,$(FUZZERS)))
TESTS += $(SHORT_RUNS)

TARGET = reader
FUZZ_SECONDS = 60
FUZZ_WORK = build/fuzz/work/$(TARGET)
# clang's pointer-overflow check objects to NULL + 0, which is how a loop over no items begins.
FUZZ_CFLAGS = -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=pointer-overflow \
	-fno-sanitize-recover=all

.PHONY: fuzz
.SECONDARY: $(FUZZERS:%.c=$(BUILD)/%.o) $(BUILD)/tests/fuzz/short_run.o

test: $(SHORT_RUNS)

$(BUILD)/tests/fuzz/%_fuzz: $(BUILD)/tests/fuzz/%_fuzz.o $(BUILD)/tests/fuzz/short_run.o $(SUPPORT) \
		$(ARCHIVE)
	$(LINK) -o $@ $^ $(TEST_LDLIBS)

$(BUILD)/tests/fuzz/%_libfuzzer: $(BUILD)/tests/fuzz/%_fuzz.o $(SUPPORT) $(ARCHIVE)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(TEST_LDLIBS)

# The corpus, and any input that finds a fault, are kept in $(FUZZ_WORK).
fuzz: $(BUILD)/tests/fuzz/$(TARGET)_fuzz
	$(MAKE) build/fuzz/tests/fuzz/$(TARGET)_libfuzzer BUILD=build/fuzz CC=clang HARDENING= \
		CFLAGS='$(FUZZ_CFLAGS)'
	mkdir -p $(FUZZ_WORK)/corpus
	$< $(FUZZ_WORK)/corpus
	build/fuzz/tests/fuzz/$(TARGET)_libfuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
		-print_final_stats=1 -artifact_prefix=$(FUZZ_WORK)/ $(FUZZ_WORK)/corpus
