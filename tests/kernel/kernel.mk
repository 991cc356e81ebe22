# `make test-kernel MACHINES=icx-ht` runs the program on Linux's own PMU drivers, under QEMU.

MACHINES = $(foreach platform,ivb skx icx spr gnr,$(platform)-ht $(platform)-noht)

.PHONY: test-kernel

test-kernel: $(BUILD)/uncoretop
	@tests/kernel/check $(abspath $<) $(MACHINES)
