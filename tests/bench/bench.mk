# `make bench` times uncoretop beside perf, htop and btop. `make bench PARTS=peers` runs one part.

BENCH_TOOLS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/*.c))

.PHONY: bench

$(BENCH_TOOLS): %: %.o $(SUPPORT) $(ARCHIVE)
	$(LINK) -o $@ $^ $(TEST_LDLIBS)

bench: $(BENCH_TOOLS) $(BUILD)/uncoretop
	@tests/bench/run $(abspath $(BUILD)) $(PARTS)
