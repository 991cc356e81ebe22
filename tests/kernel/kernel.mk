# `make test-kernel MACHINES=icx-ht` runs the program on Linux's own PMU drivers, under QEMU.
# `make bench-kernel PLATFORMS=icx` counts what the default metrics cost there, beside perf stat.

PLATFORMS = ivb skx icx spr gnr
MACHINES = $(foreach platform,$(PLATFORMS),$(platform)-ht $(platform)-noht)

.PHONY: test-kernel bench-kernel

bench-kernel: $(BUILD)/uncoretop
	@tests/kernel/cost-table $(abspath $<) $(PLATFORMS)

test-kernel: $(BUILD)/uncoretop
	@tests/kernel/check $(abspath $<) $(MACHINES)
