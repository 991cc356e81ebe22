# The cmocka suites, the sanitizer builds and the linters.

SUITES := $(sort $(shell find tests -name '*_test.c'))
SUPPORT = $(BUILD)/libsupport.a
TEST_LDLIBS = $(LDLIBS) $(shell $(PKG_CONFIG) --libs cmocka)

# `make test ONLY=backend/base` runs the suites whose path starts so.
TESTS = $(patsubst %.c,$(BUILD)/%,$(filter tests/$(ONLY)%,$(SUITES)))

.PHONY: test test-asan test-tsan coverage lint lint-includes format
.SECONDARY: $(SUITES:%.c=$(BUILD)/%.o)

$(SUPPORT): $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
	@rm -f $@
	@$(AR) rcsT $@ $^

$(BUILD)/tests/%_test: $(BUILD)/tests/%_test.o $(SUPPORT) $(ARCHIVE)
	$(LINK) -o $@ $^ $(TEST_LDLIBS)

test: $(TESTS) $(BUILD)/uncoretop
	@UNCORETOP=$(abspath $(BUILD)/uncoretop) tests/run $(filter-out $(SKIP:%=$(BUILD)/tests/%),$(TESTS))

WITH_ASAN = BUILD=build/asan HARDENING= \
	CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'

test-asan:
	$(MAKE) test $(WITH_ASAN)

# These suites start no thread, and take minutes under ThreadSanitizer.
SINGLE_THREADED = backend/chamap/solve% backend/model/% backend/plan/% backend/platforms/% \
	backend/sampler/collector% backend/sampler/descriptor% backend/sim/% encodings/%

test-tsan:
	$(MAKE) test SKIP='$(SINGLE_THREADED)' BUILD=build/tsan HARDENING= CFLAGS='-O1 -g -fsanitize=thread'

coverage:
	find build/coverage -name '*.gcda' -delete 2>/dev/null || true
	$(MAKE) test BUILD=build/coverage HARDENING= CFLAGS='-O0 --coverage'
	@LC_ALL=C gcov --no-output $(SOURCES:%.c=build/coverage/%.o) 2>/dev/null | awk -f tests/coverage.awk

# `make lint FILES='a.c b.h'` checks only those.
FILES := $(sort $(shell find backend tui views tests -name '*.[ch]'))
SCRIPTS = $(shell grep -rlsE '^\#!/bin/(sh|bash|busybox)' .ci tools tests packaging)
# The guest's module builds only against a kernel's own tree, which clang-tidy does not have.
TIDIED = $(patsubst %,build/tidy/%.ok,$(filter-out tests/kernel/module/%,$(filter %.c,$(FILES))))

build/tidy/%.c.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(ALL_CPPFLAGS) -std=c11 2>$@.log || { cat $@.log; false; }
	@touch $@

# All headers must compile in one file, which they do not if two of them define the same name.
lint-includes:
	@tools/check-includes
	@find backend tui views -name '*.h' | sort | sed 's/.*/#include "&"/' | \
		$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -Werror -fsyntax-only -x c -

lint: $(TIDIED) $(if $(filter command,$(origin FILES)),,lint-includes)
	@clang-format --dry-run --Werror $(FILES)
	@shellcheck $(SCRIPTS)

format:
	@clang-format -i $(FILES)
