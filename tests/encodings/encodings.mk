# `make test` checks the platform files against perf's event tables, from Debian's kernel source.
# `make check-encodings PERFMON=DIR` checks them against a checkout of Intel's perfmon.

KERNEL_SOURCE = /usr/src/linux-source-6.12.tar.xz

# Other distributions have no such package, so the test is skipped unless PERF_TABLES names
# tools/perf/pmu-events/arch/x86 in a Linux 6.12 tree.
PERF_TABLES ?= $(if $(shell grep -sx -e VERSION_CODENAME=bookworm -e VERSION_CODENAME=trixie \
	/etc/os-release),build/perf-tables)
export PERF_TABLES

.PHONY: check-encodings

build/perf-tables: | libraries
	@[ -e $(KERNEL_SOURCE) ] || { echo "'make setup' installs $(KERNEL_SOURCE)." >&2; false; }
	@mkdir -p $@.partial
	tar -C $@.partial -I 'xz -T0' -xf $(KERNEL_SOURCE) --strip-components=6 \
		linux-source-6.12/tools/perf/pmu-events/arch/x86
	@mv $@.partial $@

$(BUILD)/tests/encodings/encodings_test: | $(PERF_TABLES)
$(BUILD)/tests/encodings/opcodes_test: TEST_LDLIBS += -lpfm

$(BUILD)/check-encodings: $(BUILD)/tests/encodings/check.o $(SUPPORT) $(ARCHIVE)
	$(LINK) -o $@ $^ $(LDLIBS)

check-encodings: $(BUILD)/check-encodings
	@$< $(PERFMON)
