# `make soak-day` and `make soak-keys` are long runs under the sanitizers; `make -j2 soak` is both.

SOAK_SECONDS = 86400
SOAK_STEPS = 1000000
SOAK_SEED = 1
SOAK = HOME=$(abspath build/asan/home) XDG_CONFIG_HOME= SOAK_SECONDS=$(SOAK_SECONDS) SOAK_STEPS=$(SOAK_STEPS) \
	SOAK_SEED=$(SOAK_SEED) ASAN_OPTIONS=malloc_context_size=8 build/asan/tests/soak/soak

.PHONY: soak soak-program soak-day soak-keys

$(BUILD)/tests/soak/soak: $(BUILD)/tests/soak/soak.o $(SUPPORT) $(ARCHIVE)
	$(LINK) -o $@ $^ $(TEST_LDLIBS)

soak: soak-day soak-keys

soak-program:
	rm -rf build/asan/home
	$(MAKE) build/asan/tests/soak/soak $(WITH_ASAN)

soak-day: soak-program
	$(SOAK) a_day_passes

soak-keys: soak-program
	$(SOAK) a_monkey_types
